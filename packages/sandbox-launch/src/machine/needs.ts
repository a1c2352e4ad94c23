// What the launcher shows for a command besides the mounts. A package writes its own links, `#!` lines and
// pyvenv.cfg, so on its word nothing is shown but the installation of a language's runtime.

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { installationOf } from './installation.ts';
import type { Machine } from './machine.ts';
import { isExecutable, isInside, isInsideAny, realPathOf } from './paths.ts';
import { readText } from './read-text.ts';
import { isNative } from './script.ts';

const RUNTIME = /^(node(js)?|bun|deno|python|pypy|ruby|perl|php|java|(ba|da|z)?sh)[\d.]*t?$/i;

const venvFileOf = (program: string) => join(dirname(dirname(program)), 'pyvenv.cfg');

/** Whether a path is reached through a mount, so that the package decides what it is. */
export const isSupplied = (file: string, machine: Machine): boolean =>
  isInsideAny(file, machine.mounts) || isInsideAny(realPathOf(dirname(file)) ?? file, machine.realMounts);

/** A virtual environment holds somebody's own packages, and so does not count as a runtime's installation. */
const isRuntime = (real: string) => RUNTIME.test(basename(real)) && isNative(real) && !existsSync(venvFileOf(real));

/** `byCaller`: the caller chose this program, directly or through a script that is not the package's. */
export function interpreterNeeds(file: string, byCaller: boolean, machine: Machine): string[] {
  const real = realPathOf(file);
  if (!real || !isExecutable(real) || !isNative(real)) return [];
  const chosen =
    !isSupplied(file, machine) && (byCaller || file === process.execPath || machine.path.includes(dirname(file)));
  const own = chosen || isRuntime(real) ? [file, ...installationOf(real, machine)] : [];
  const base = /^home\s*=\s*(\/.*?)\s*$/m.exec(readText(venvFileOf(file)) ?? '')?.[1];
  if (!base) return own;
  const python = realPathOf(join(base, 'python3'));
  const venv = realPathOf(dirname(dirname(file))) ?? file;
  // A package that is installed in a virtual environment cannot run without it.
  const showVenv = chosen || machine.realMounts.some((mount) => isInside(mount, venv));
  return [
    ...own,
    ...(showVenv ? installationOf(file, machine) : []),
    ...(python && isRuntime(python) ? installationOf(python, machine) : []),
  ];
}

/** A script that the caller named is shown, with the `node_modules` that it lives in. */
export function scriptNeeds(file: string, machine: Machine): string[] {
  const real = realPathOf(file);
  if (!real || isSupplied(file, machine) || !isExecutable(real)) return [];
  return [file, ...(/^.*?\/node_modules(?=\/)/.exec(real) ?? []), ...installationOf(real, machine)];
}
