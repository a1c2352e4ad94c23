import type { Fixer, Marked, Repair } from './editable.ts';

const ROOT = '(?:\\w*PLUGIN_ROOT|\\w+_PROJECT_DIR|extensionPath)';
/** What is quoted or escaped, a root with the plain path after it, or some other variable. */
const TOKEN = new RegExp(
  `'[^']*'|"(?:[^"\\\\]|\\\\.)*"|\\\\.|(\\$(?:\\{${ROOT}\\}|${ROOT}\\b)[\\w@./+-]*)|\\$\\{[^}]{0,200}\\}`,
  'gs',
);

/** One finding stands for all the hooks of its file. */
export const quoteRoots: Fixer = (at, files) => {
  const commands = files.target.hooks.flatMap(({ command, handler }) => {
    // With `args` there is no shell, and to PowerShell a quoted path is a string and not a command.
    const isPosixShell = handler?.args === undefined && handler?.shell !== 'powershell';
    const marked = command?.at.file === at.file && isPosixShell ? files.marked(command.at) : undefined;
    return marked ? [{ pointer: command?.at.pointer, repairs: quote(marked) }] : [];
  });
  const mendsFinding = commands.some(({ pointer, repairs }) => pointer === at.pointer && repairs.length > 0);
  return mendsFinding ? commands.flatMap(({ repairs }) => repairs) : [];
};

function quote(command: Marked): Repair[] {
  const tokens = [...command.value.matchAll(TOKEN)];
  // In these, quotes nest or stand for themselves.
  const nests =
    /`|<<|\beval\b/.test(command.value) || tokens.some(([text]) => text.startsWith('"') && text.includes('$('));
  if (nests) return [];
  return tokens.flatMap(({ 1: path, index }) =>
    path ? [command.replace(index, 0, '"'), command.replace(index + path.length, 0, '"')] : [],
  );
}
