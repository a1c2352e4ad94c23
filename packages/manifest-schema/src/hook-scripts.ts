import type { Snapshot } from '@plugproof/core';
import { impliedEndings } from './interpreters.ts';
import type { Located } from './model.ts';
import { expectExecutable, expectPath, inside, kindOf } from './paths.ts';
import type { Problems } from './problems.ts';
import { quote } from './shape.ts';
import { filesRun, isConditional, type ShellWord, shellCommands } from './shell-words.ts';

/** Where a hook's command finds the files of the folder that is being read. */
export interface HookPlace {
  /** The variables that hold that folder. */
  readonly roots: readonly string[];
  /** The folder in it in which the hook starts. Absent when that is not known. */
  readonly cwd?: string;
  /** It comes with a plugin and starts in the user's project, where a relative path finds no bundled file. */
  readonly startsInProject?: boolean;
  /** It runs in a working tree, which also has what git ignores and what a build makes. */
  readonly inWorkingTree?: boolean;
  /** The host makes a script executable before it starts it. */
  readonly setsExecuteBit?: boolean;
}

const MADE_LATER = /(?:^|\/)(?:dist|build|out|target|node_modules|vendor|\.?venv)\//;

/** The paths, from the folder, of the files that a command runs. With `args`, no shell is involved. */
export function scriptsOf(command: string, place: HookPlace, args?: readonly string[]) {
  const commands = args ? [[command, ...args].map((text) => ({ text, bare: '' }))] : shellCommands(command);
  const mayBeAbsent = isConditional(commands) || command.includes('||');
  return commands.flatMap(filesRun).flatMap(({ word, interpreter }) => {
    const path = pathOf(word, place);
    return path ? [{ path, interpreter, mayBeAbsent }] : [];
  });
}

function pathOf({ text }: ShellWord, { roots, cwd }: HookPlace): string | undefined {
  const [, name = '', rest] = /^\$\{?(\w+)(?::?-[^}]*)?\}?\/(.*)$/s.exec(text) ?? [];
  const [path, from] = rest !== undefined && roots.includes(name) ? [rest, ''] : [text, cwd];
  return from === undefined || /[$*?~%\\{]|:\/\//.test(path) ? undefined : inside(path, from);
}

/** Reports the scripts of a hook that are not there, or cannot be started. */
export function checkHookScripts(
  log: Problems,
  files: Snapshot,
  { value, at }: Located<string>,
  place: HookPlace,
  args?: readonly string[],
): void {
  for (const { path, mayBeAbsent } of place.startsInProject ? scriptsOf(value, { roots: [], cwd: '' }, args) : []) {
    const message = `${quote(path)} is looked for in the user's project, not in the package`;
    if (!mayBeAbsent && kindOf(files, path) === 'file')
      log.add('skip', 'relative-path', at, message, `Write "\${${place.roots[0]}}/${path}".`);
  }
  for (const { path, interpreter, mayBeAbsent } of scriptsOf(value, place, args)) {
    if (mayBeAbsent || (interpreter && impliedEndings(interpreter).some((end) => kindOf(files, path + end)))) continue;
    if (place.inWorkingTree && !kindOf(files, path) && (files.leftOut(path) || MADE_LATER.test(path))) continue;
    if (expectPath(log, files, path, at, 'skip') && !interpreter && !place.setsExecuteBit)
      expectExecutable(log, files, path, at, 'skip');
  }
}
