import type { Danger } from './commands.ts';
import { isMention, lineAround } from './span.ts';

/** `unasked`: a host runs it by itself. `script`: someone has to start it. `prose`: the model is told of it. */
export type Trigger = 'unasked' | 'script' | 'prose';

const WARNING_WORDS = /\b(?:never|not|avoid|instead of|dangerous|unsafe|risky?|block\w*|flag\w*|reject\w*)\b|n't\b/i;
/** A URL that is not made up, or a long encoded text. Without either, a command is only an illustration. */
const REAL_PAYLOAD = /https?:\/\/(?!(?:\w+\.)?(?:example|evil|attacker))\w|[A-Za-z0-9+/]{24}/;

/** What makes a dangerous command in a skill or other text run. It is undefined when the text only warns of it. */
export function triggerInProse(text: string, { offset, length }: Danger): Trigger | undefined {
  const { before, after } = lineAround(text, offset, Math.max(400, length));
  // Claude Code runs !`…` as it loads the file.
  if (/(?:^|\s)!`[^`]*$/.test(before)) return 'unasked';
  const line = before + after;
  return REAL_PAYLOAD.test(line) && !WARNING_WORDS.test(line) && !isMention(text, offset) ? 'prose' : undefined;
}

const COMMENT = /(?:^|\s)(?:#|\/\/)|^\s*(?:\*|rem\s|::)/i;
const NOT_SHELL = /\.(?:[cm]?[jt]s|py|rb|php)$/;
const PRINT_COMMAND = /^\s*(?:echo|printf|write-\w+)\s[^|;&]*$/i;
const EVALUATION = /^(?:eval|exec|Function)/;
/** A function or an interpreter's flag that runs the string after it. */
const RUNS_STRING =
  /\b(?:exec\w*|spawn\w*|system|popen|run|call|check_\w+|eval)(?:\(| +["'`][^"'`]*$)|sh["', ]+-\w?c\b|(?:python|node|ruby|perl|shell|pwsh)\S* (?:-\S+ )*-[ce] |-Command\b/i;

/**
 * What makes a dangerous command in a script run. It is undefined when the command is only text: a comment, a message
 * that tells the user what to type, or a string that nothing executes.
 */
export function triggerInCode(
  text: string,
  { offset, kind }: Danger,
  file: string,
  started: boolean,
): Trigger | undefined {
  const { before } = lineAround(text, offset);
  if (COMMENT.test(before)) return undefined;
  const isShell = !NOT_SHELL.test(file);
  const inQuotes = /["']/.test(before.replace(/"[^"]*"|'[^']*'/g, ''));
  if (isShell && (inHereDocument(text, offset) || inMessage(text, offset))) return undefined;
  if (isShell && PRINT_COMMAND.test(before) && (inQuotes || kind === 'download')) return undefined;
  // In another language a shell command can only be a string, but a call such as `eval(…)` is code.
  const isString = isShell ? inQuotes : !EVALUATION.test(text.slice(offset, offset + 8));
  // Only the opening quote of the string is kept, since its words are not code.
  if (isString && !RUNS_STRING.test(before.replace(/(["'`])[^"'`]*$/, '$1'))) return undefined;
  return started ? 'unasked' : 'script';
}

/** A command that prints the string after it, or a variable that holds it. */
const OPENS_MESSAGE =
  /(?:(?:^|[\s;&|({"'])(?:echo|printf|write-\w+|die|fail|\w*(?:log|warn|err|info|msg)\w{0,12})(?: +-\w+| +["']%s(?:\\n)?["'])* +|(?:^|\s)\w+=)$/i;

/** Whether a shell only prints the text at `offset`. The quotes may open on an earlier line, or within other quotes. */
export function inMessage(text: string, offset: number): boolean {
  const above = text.slice(Math.max(0, offset - 2000), offset).replace(/\\["'`$]/g, '');
  return ['"', "'"].some((mark) => {
    const opening = above.lastIndexOf(mark);
    if (opening < 0 || (mark === '"' && /\$\(|`/.test(above.slice(opening)))) return false;
    const lead = lineAround(above, opening, 200).before;
    const isOpening = lead.split(mark).length % 2 === 1;
    return isOpening && !/(?:^|\s)#/.test(lead) && OPENS_MESSAGE.test(lead) && text.includes(mark, offset);
  });
}

function inHereDocument(text: string, offset: number): boolean {
  const above = text.slice(Math.max(0, offset - 4000), offset);
  const opened = [...above.matchAll(/\bcat\b[^\n]{0,80}?<<-?\s?["']?(\w+)/g)].at(-1);
  return opened !== undefined && !new RegExp(`^\\s*${opened[1]}\\s*$`, 'm').test(above.slice(opened.index));
}
