import { PLACES, type Place, type Snapshot, type StdioLaunch } from '@plugproof/core';
import { spell, type Word } from '@plugproof/core/internal';
import { impliedEndings, inlineCodeIndex, isShell, movedScript, SCRIPT_ENDING, scriptIndex } from './interpreters.ts';
import type { DeclaredServer, ReadInput } from './model.ts';
import { expectExecutable, expectPath, inside, kindOf } from './paths.ts';
import type { Problems } from './problems.ts';
import { quote } from './shape.ts';
import { filesRun, isConditional, shellCommands } from './shell-words.ts';

export interface StartOptions {
  /** How this format anchors a relative path to the package. */
  readonly relativeFix?: (path: string) => string;
  /** The host installs the package's dependencies, so `node_modules` need not ship. */
  readonly installsModules?: boolean;
}

/** The part of a launch string below `<package>`; undefined when it names something else or depends on a variable. */
export function packagePath(text: string): string | undefined {
  if (!text.startsWith(PLACES.package) || /[<$*]/.test(text.slice(1))) return undefined;
  const rest = text.slice(PLACES.package.length);
  return rest === '' || rest.startsWith('/') ? inside(`.${rest}`) : undefined;
}

/** False, with a problem, when the program or script that a launch names is not where the host will look for it. */
export function canStart(
  log: Problems,
  { files, origin }: Pick<ReadInput, 'files'> & Partial<Pick<ReadInput, 'origin'>>,
  words: StdioLaunch<Word>,
  declared: DeclaredServer,
  options: StartOptions = {},
): boolean {
  const commandAt = declared.command?.at;
  if (!commandAt) return true;
  const launch = { command: spell(words.command), args: words.args.map(spell), cwd: spell(words.cwd) };
  const cwd = packagePath(launch.cwd);
  // A file that is read by itself has no package around it.
  const alone = origin === 'file';
  if (cwd && !alone && !expectPath(log, files, cwd, declared.cwd?.at ?? commandAt, 'skip')) return false;

  const check = (text: string, at: Place, role: 'program' | 'script'): boolean => {
    const relative = /^[^<$~%]+$/.test(text) ? inside(text, cwd) : undefined;
    const path = packagePath(text) ?? (cwd === undefined ? undefined : relative);
    if (path === undefined) {
      if (!relative || launch.cwd !== PLACES.project) return true;
      return startsInProject(log, files, relative, at, options);
    }
    if (options.installsModules && path.startsWith('node_modules/')) return true;
    if (role === 'script' && impliedEndings(launch.command).some((ending) => kindOf(files, path + ending))) return true;
    return (
      expectPath(log, files, path, at, 'skip') && (role === 'script' || expectExecutable(log, files, path, at, 'skip'))
    );
  };

  if (isCommandLine(launch.command) && !kindOf(files, packagePath(launch.command) ?? launch.command)) {
    const fix = 'Keep the program in "command", and move the rest to "args".';
    log.add('skip', 'invalid-server', commandAt, '"command" holds arguments, but no shell splits it', fix);
    return false;
  }
  if (alone) return true;
  if (launch.command.includes('/') && !check(launch.command, commandAt, 'program')) return false;
  const script = scriptIndex(launch.command, launch.args);
  const moved = movedScript(launch.command, launch.args);
  const code = isShell(launch.command) ? inlineCodeIndex(launch.command, launch.args) : undefined;
  return launch.args.every((arg, index) => {
    const at = (launch.args.length === declared.args.length && declared.args[index]?.at) || commandAt;
    if (index === moved?.index && packagePath(moved.path) !== undefined) return check(moved.path, at, 'script');
    if (index === code) return runByShell(arg).every(({ path, role }) => check(path, at, role));
    const namesFolder = /^--(?:directory|project|cwd|prefix)$/.test(launch.args[index - 1] ?? '');
    // Any other argument may name a file that the server creates.
    const needed = index === script || (arg.startsWith(PLACES.package) && (namesFolder || SCRIPT_ENDING.test(arg)));
    return !needed || check(arg, at, 'script');
  });
}

/** The files that an inline shell script is sure to run. */
function runByShell(script: string): { path: string; role: 'program' | 'script' }[] {
  // The angle brackets of `<package>` would be read as redirections, so they are masked while the line is split.
  const commands = shellCommands(script.replace(/<([\w:]+)>/g, '\0$1\x01'));
  if (isConditional(commands) || script.includes('||')) return [];
  // A later command may run what an earlier one has built.
  return filesRun(commands[0] ?? []).map(({ word, interpreter }) => ({
    path: word.text.replaceAll('\0', '<').replaceAll('\x01', '>'),
    role: interpreter ? 'script' : 'program',
  }));
}

const isCommandLine = (command: string): boolean => /^[\w.-]+ +\S/.test(command);

/** What a user's project may well hold: its installed packages, and its tools' own folders. */
const OF_A_PROJECT = /^(?:node_modules|vendor|venv|\.[\w-]+)\//;

/** A relative path is right only when it means a file of the user's project. */
function startsInProject(log: Problems, files: Snapshot, path: string, at: Place, options: StartOptions): boolean {
  const bundled = kindOf(files, path) !== undefined || files.leftOut(path);
  if (!bundled && !SCRIPT_ENDING.test(path)) return true;
  const isFault = bundled || !OF_A_PROJECT.test(path);
  const message = `${quote(path)} is looked for in the user's project, ${bundled ? 'not in the package' : 'and is not in the package either'}`;
  const fix = options.relativeFix?.(path);
  log.add(
    isFault ? 'skip' : 'objection',
    'relative-path',
    at,
    message,
    bundled ? fix : `Ship the file. ${fix ?? ''}`.trim(),
  );
  return !isFault;
}
