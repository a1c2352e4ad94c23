import type { Danger } from './commands.ts';
import { isMention, lineAround } from './span.ts';

/** `unasked`: a host runs it by itself. `script`: someone has to start it. `prose`: the model is told of it. */
export type Trigger = 'unasked' | 'script' | 'prose';

export function triggerInProse(text: string, { offset, length }: Danger): Trigger | undefined {
  const { before, after } = lineAround(text, offset, Math.max(400, length));
  // Claude Code runs !`…` as it loads the file.
  if (/(?:^|\s)!`[^`]*$/.test(before)) return 'unasked';
  const advice = /\b(?:never|not|avoid|instead of|dangerous|unsafe|risky?|block\w*|flag\w*|reject\w*)\b|n't\b/i.test(
    before + after,
  );
  const concrete = /https?:\/\/(?!(?:\w+\.)?(?:example|evil|attacker))\w|[A-Za-z0-9+/]{24}/.test(before + after);
  return concrete && !advice && !isMention(text, offset) ? 'prose' : undefined;
}

/** A comment, a message that tells the user what to type, and a pattern to block do not run. */
export function triggerInCode(
  text: string,
  { offset, kind }: Danger,
  file: string,
  started: boolean,
): Trigger | undefined {
  const { before } = lineAround(text, offset);
  if (/(?:^|\s)(?:#|\/\/)|^\s*(?:\*|rem\s|::)/i.test(before)) return undefined;
  const runs =
    /\b(?:exec\w*|spawn\w*|system|popen|run|call|check_\w+|eval)[( ]|sh["', ]+-\w?c\b|(?:python|node|ruby|perl|shell|pwsh)\S* (?:-\S+ )*-[ce] |-Command\b/i;
  const quoted = /["']/.test(before.replace(/"[^"]*"|'[^']*'/g, ''));
  const shell = !/\.(?:[cm]?[jt]s|py|rb|php)$/.test(file);
  const printed =
    shell &&
    (inHereDocument(text, offset) ||
      (/^\s*(?:echo|printf|write-\w+)\s[^|;&]*$/i.test(before) && (quoted || kind === 'download')));
  const code = !shell && /^(?:eval|exec|Function)/.test(text.slice(offset, offset + 8));
  if (printed || (!code && (quoted || !shell) && !runs.test(before.replace(/["'][^"']*$/, '')))) return undefined;
  return started ? 'unasked' : 'script';
}

function inHereDocument(text: string, offset: number): boolean {
  const above = text.slice(Math.max(0, offset - 4000), offset);
  const opened = [...above.matchAll(/\bcat\b[^\n]{0,80}?<<-?\s?["']?(\w+)/g)].at(-1);
  return opened !== undefined && !new RegExp(`^\\s*${opened[1]}\\s*$`, 'm').test(above.slice(opened.index));
}
