import { resolve } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import type { Lock } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';
import { readLock } from '../lock/file.ts';
import { realPath } from '../paths.ts';

/** The lock that `--locked` holds the servers to. */
export interface RequiredLock {
  /** As the user knows it. */
  readonly file: string;
  /** With links followed. */
  readonly path: string;
  readonly lock: Lock;
  /** The servers are those that this user's hosts have installed. */
  readonly installed?: boolean;
}

export const requireLock = (file: string, context: Context): RequiredLock => ({
  file,
  path: realPath(resolve(context.cwd, file)),
  lock: readLock(file, context),
});

/** Reads each lock that an entry names once. One that cannot be read is undefined: the entry's path may be any file's. */
export function lockReader(context: Context): (path: string) => Lock | undefined {
  const known = new Map<string, Lock | undefined>();
  return (path) => {
    try {
      if (!known.has(path)) known.set(path, readLock(path, context));
    } catch (error) {
      if (!(error instanceof PlugproofError)) throw error;
      known.set(path, undefined);
    }
    return known.get(path);
  };
}
