import { inlineCodeIndex, isShell, scriptIndex } from '../../interpreters.ts';
import type { DeclaredServer, Located } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { stringsOf } from '../../servers.ts';

export const CWD_FIX = 'Set "cwd": "." and give the path from the plugin\'s folder.';

const PLACEHOLDER = /\$\{([\w.:]+?)(?::-[^\s/]{0,200})?\}|^\$(\w*PLUGIN_ROOT)\b/;
const ROOT = /PLUGIN_ROOT$|^extensionPath$|^__dirname$/;

/** Codex replaces nothing in a server's entry. False when a placeholder stands where the server cannot start with it. */
export function checkPlaceholders(log: Problems, declared: DeclaredServer): boolean {
  const { command, args, cwd, url } = declared;
  const words = [command?.value ?? '', args.map(({ value }) => value)] as const;
  const [code, script] = [args[inlineCodeIndex(...words) ?? -1], args[scriptIndex(...words) ?? -1]];
  const found = [...stringsOf(declared), ...(cwd ? [cwd] : [])].flatMap((text) => {
    if (text !== code && !text.value.includes('$')) return [];
    const [written, braced, bare] = (text === code ? unsetRootIn(text, words[0]) : PLACEHOLDER.exec(text.value)) ?? [];
    const isRoot = ROOT.test(braced ?? bare ?? '');
    const fatal = [command, cwd, url, script].includes(text) || (isRoot && args.includes(text));
    return written ? [{ text, written, isRoot, fatal }] : [];
  });
  const first = found.find(({ fatal }) => fatal);
  for (const { text, written, isRoot, fatal } of first ? [first] : found) {
    const fix = isRoot
      ? CWD_FIX
      : url
        ? 'Write the value out. For a secret header, use "env_http_headers".'
        : 'Remove it, and name the variable in "env_vars".';
    log.add(
      fatal ? 'skip' : 'objection',
      'unresolved-placeholder',
      text.at,
      `${written} is not replaced, and arrives as written`,
      fix,
    );
  }
  return !first;
}

/** A shell expands its own script, but no root variable is set for it. A script with a fallback knows that. */
function unsetRootIn({ value }: Located<string>, command: string): RegExpExecArray | null {
  if (!isShell(command) || /:-|\|\||\[|\bfor\b|PLUGIN_ROOT=/.test(value)) return null;
  return /\$\{(\w*PLUGIN_ROOT)\}|\$(\w*PLUGIN_ROOT)\b/.exec(value);
}
