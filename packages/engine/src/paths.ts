import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { PlugproofError, reasonOf } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';

import type { Context } from './context.ts';

/** The user's own state folder, never the project's: a target cannot ship its own approval. */
export function stateFolder({ env }: Pick<Context, 'env'>): string {
  const named = env.XDG_STATE_HOME ?? (process.platform === 'win32' ? env.LOCALAPPDATA : undefined);
  return join(named && isAbsolute(named) ? named : join(env.HOME ?? homedir(), '.local', 'state'), 'plugproof');
}

/** Follows links as far as the path exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** The path of a file from a folder, with `/`, if the file is inside it or is it. */
export function pathWithin(folder: string, file: string): string | undefined {
  const path = relative(realPath(folder), realPath(file));
  return path === '..' || path.startsWith(`..${sep}`) || isAbsolute(path) ? undefined : path.replaceAll(sep, '/');
}

export const isWithin = (folder: string, path: string): boolean => pathWithin(folder, path) !== undefined;

export const pathsWithin = (folder: string, files: readonly string[]): string[] =>
  [...new Set(files.flatMap((file) => pathWithin(folder, file) || []))].sort();

/** Where a file would be written. Throws `usage` if it is already known that it cannot be. */
export function writablePath(name: string, cwd: string, flag = '--output'): string {
  const path = resolve(cwd, name);
  const refuse = (cause: string) => usage(`${flag} ${name}: ${cause}`);
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /[\\/]$/.test(name)) throw refuse('it is a folder');
    const parent = statSync(dirname(path), { throwIfNoEntry: false });
    if (!parent) throw refuse(`the folder ${dirname(name)} does not exist`);
    if (!parent.isDirectory()) throw refuse(`${dirname(name)} is not a folder`);
    if (existing) accessSync(path, constants.W_OK);
    if (existing && !existing.isFile()) return path;
    const real = existing ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
    accessSync(dirname(real), constants.W_OK);
    return real;
  } catch (cause) {
    throw cause instanceof PlugproofError ? cause : refuse(reasonOf(cause));
  }
}
