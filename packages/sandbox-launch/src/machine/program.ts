import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { SYSTEM_PATH } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import type { Command } from '../types.ts';
import { installationOf } from './installation.ts';
import type { Machine } from './machine.ts';
import { isExecutable, isInsideAny, realPathOf } from './paths.ts';
import { readText } from './read-text.ts';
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
}

function lookUp(name: string, folders: readonly string[], machine: Machine): string | undefined {
  if (isAbsolute(name)) return existsSync(name) ? behindShim(name, machine) : undefined;
  const names = process.platform === 'win32' ? [name, `${name}.exe`, `${name}.com`] : [name];
  for (const file of folders.flatMap((folder) => names.map((each) => join(folder, each)))) {
    const found = isExecutable(file) && behindShim(file, machine);
    if (found) return found;
  }
  return undefined;
}

/** A package writes its own links and `#!` lines, so nothing but a native program is shown on their word. */
function interpreterNeeds(file: string, machine: Machine): string[] {
  const real = realPathOf(file);
  if (!real || !isExecutable(real) || !isNative(real)) return [];
  const needs = [file, ...installationOf(real, machine)];
  const prefix = dirname(dirname(file));
  const base = /^home\s*=\s*(\/.*?)\s*$/m.exec(readText(join(prefix, 'pyvenv.cfg')) ?? '')?.[1];
  if (!base) return needs;
  const python = realPathOf(join(base, 'python3'));
  const venv = isInsideAny(realPathOf(prefix) ?? prefix, machine.realMounts) ? [] : installationOf(file, machine);
  return [...needs, ...venv, ...(python && isNative(python) ? installationOf(python, machine) : [])];
}

/** A script that the caller named is shown, with the `node_modules` that it lives in. */
function scriptNeeds(file: string, machine: Machine): string[] {
  const real = realPathOf(file);
  const supplied =
    isInsideAny(file, machine.mounts) || isInsideAny(realPathOf(dirname(file)) ?? file, machine.realMounts);
  if (!real || supplied || !isExecutable(real)) return [];
  return [file, ...(/^.*?\/node_modules(?=\/)/.exec(real) ?? []), ...installationOf(real, machine)];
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
  const declared = (env.PATH ?? '').split(delimiter).filter((folder) => isInsideAny(folder, machine.mounts));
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
  const programs = native ? [file, ...interpreters] : interpreters;

  return {
    file,
    needs: [
      ...(native ? [] : scriptNeeds(file, machine)),
      ...programs.flatMap((each) => interpreterNeeds(each, machine)),
    ],
    path: pathFor(programs, folders),
    fault: process.platform === 'win32' ? undefined : execFault(file),
    relaunches: shebang?.lookUp !== undefined,
  };
}
