import { baseName } from './paths.ts';

const INTERPRETER =
  /^(?:node|nodejs|bun|deno|tsx|ts-node|python[\d.]*|py|uv|bash|sh|zsh|dash|ruby|php|perl|pwsh|source|\.)$/;
/** After one of these, or `-c`, comes code or a module's name, and no script. */
const NO_SCRIPT = ['-e', '-m', '-p', '--eval', '--print', '-Command', 'eval', 'x', 'task', 'tool'];
/** These move the working folder, so a relative script is no longer relative to the launch. */
const MOVES = /^(?:--directory|--cwd)(?:=|$)/;
const TAKES_VALUE =
  '-r --require --import --loader --env-file --with --python --project --config -W -X -o -ExecutionPolicy'.split(' ');

export const SCRIPT_ENDING = /\.(?:[cm]?[jt]s|py|sh|bash|rb|php|pl|ps1|jar)$/;

/** The index among `args` of the script that an interpreter is given, if the command is one that we know. */
export function scriptIndex(command: string, args: readonly string[]): number | undefined {
  if (!INTERPRETER.test(baseName(command).replace(/\.exe$/, ''))) return undefined;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    // To a shell, `-e` is only an option.
    if (arg === '-e' && isShell(command)) continue;
    if (NO_SCRIPT.includes(arg) || (arg.startsWith('-') && (/^-[a-z]?c$/.test(arg) || MOVES.test(arg))))
      return undefined;
    if (TAKES_VALUE.includes(arg)) index++;
    else if (!arg.startsWith('-') && arg !== 'run' && !INTERPRETER.test(arg))
      return arg.includes('/') || SCRIPT_ENDING.test(arg) ? index : undefined;
  }
  return undefined;
}

/** The script in `uv run --directory FOLDER SCRIPT`, joined to that folder. */
export function movedScript(command: string, args: readonly string[]): { index: number; path: string } | undefined {
  const flag = args.findIndex((arg) => arg === '--directory' || arg === '--cwd');
  if (flag === -1) return undefined;
  const unmoved = args.map((arg, at) => (at === flag || at === flag + 1 ? '-' : arg));
  const index = scriptIndex(command, unmoved) ?? -1;
  const script = args[index] ?? '';
  return /^[\w.][\w./-]*$/.test(script) && SCRIPT_ENDING.test(script)
    ? { index, path: `${args[flag + 1]}/${script}` }
    : undefined;
}

/** Node tries these when the script itself is not there. */
export const impliedEndings = (command: string): readonly string[] =>
  /^(?:node|bun|tsx|ts-node)/.test(baseName(command)) ? ['.js', '.ts'] : [];

export const isShell = (command: string): boolean => /^(?:ba|z|da)?sh$/.test(baseName(command));

/** The index among `args` of a program text, as in `sh -c TEXT` and `node -e TEXT`. */
export function inlineCodeIndex(command: string, args: readonly string[]): number | undefined {
  const flag = args.findIndex((arg) => /^(?:-[a-z]?c|-e|-p|--eval|-Command)$/.test(arg));
  const follows = flag !== -1 && INTERPRETER.test(baseName(command)) && scriptIndex(command, args) === undefined;
  return follows ? flag + 1 : undefined;
}
