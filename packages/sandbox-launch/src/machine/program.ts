import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, normalize, resolve } from 'node:path';
import { SYSTEM_PATH } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import type { Command } from '../types.ts';
import type { Machine } from './machine.ts';
import { interpreterNeeds, isSupplied, scriptNeeds } from './needs.ts';
import { isExecutable, isInsideAny, realPathOf } from './paths.ts';
import { execFault, isNative, shebangOf } from './script.ts';
import { behindShim } from './shims.ts';

/** A command, found on this machine. */
export interface ResolvedProgram {
  readonly file: string;
  /** Paths that it needs besides the mounts and the system's own. */
  readonly needs: readonly string[];
  readonly path: string;
  readonly fault: string | undefined;
  /** Whether its `#!` line starts one program only to start another. */
  readonly relaunches: boolean;
  /** The machine's own Node or Python that it is likely to run on. */
  readonly interpreter: string | undefined;
}

function lookUp(name: string, folders: readonly string[], machine: Machine): string | undefined {
  if (isAbsolute(name)) return existsSync(name) ? behindShim(normalize(name), machine) : undefined;
  if (basename(name) !== name) return undefined;
  const names = process.platform === 'win32' ? [name, `${name}.exe`, `${name}.com`] : [name];
  for (const file of folders.flatMap((folder) => names.map((each) => join(folder, each)))) {
    const found = isExecutable(file) && behindShim(file, machine);
    if (found) return found;
  }
  return undefined;
}

/** In the caller's order, so that `node` inside is the caller's `node`. What the caller named by its path goes first. */
function pathFor(programs: readonly string[], callers: readonly string[]): string {
  const system = SYSTEM_PATH.split(':');
  const rank = (folder: string) =>
    system.includes(folder) && !callers.includes(folder) ? callers.length : callers.indexOf(folder);
  return [...new Set([...programs.map((program) => dirname(program)), ...system])]
    .sort((a, b) => rank(a) - rank(b))
    .join(':');
}

export function findProgram({ command, cwd, env }: Required<Command>, machine: Machine): ResolvedProgram {
  const declared = (env.PATH ?? '')
    .split(delimiter)
    .map((folder) => normalize(folder))
    .filter((folder) => isInsideAny(folder, machine.mounts));
  const folders = [...declared, ...machine.path];
  const isPath = basename(command) !== command;
  const file = lookUp(isPath ? resolve(cwd, command) : command, folders, machine);
  if (!file) throw new SandboxError('command-not-found', `${command} ${isPath ? 'does not exist' : 'is not on PATH'}`);

  const shebang = shebangOf(file);
  const named = [shebang?.lookUp, shebang?.program].flatMap((name) => name ?? []);
  const usesShell = [file, ...named].some((name) => /^((ba|da|z)?sh|env)$/.test(basename(name)));
  const companions = usesShell && shebang?.lookUp !== 'node' ? ['node', 'python3'] : ['node'];
  const interpreters = [...named, ...companions].flatMap(
    (name) => lookUp(name, folders, machine) ?? (name === 'node' ? process.execPath : []),
  );
  const native = isNative(file);
  // A link of the caller's, such as one that `npm link` made, may lead to a script of the package's.
  const byCaller = !isSupplied(file, machine) && !isInsideAny(realPathOf(file) ?? file, machine.realMounts);
  const programs = native ? [file, ...interpreters] : interpreters;
  // `uv run` starts the Python of the project's environment.
  const projects = basename(file) === 'uv' ? [cwd, ...machine.mounts] : [];
  const venvs = projects.map((folder) => join(folder, '.venv/bin/python')).filter((each) => isSupplied(each, machine));

  return {
    file,
    needs: [
      ...(native ? [] : scriptNeeds(file, machine)),
      ...[...programs, ...venvs].flatMap((each) => interpreterNeeds(each, byCaller, machine)),
    ],
    path: pathFor(programs, folders),
    fault: process.platform === 'win32' ? undefined : execFault(file),
    interpreter: programs.find((each) => /^(node|python[\d.]*)$/.test(basename(each)) && !isSupplied(each, machine)),
    relaunches: shebang?.lookUp !== undefined,
  };
}
