import { chmodSync, lchownSync, lstatSync } from 'node:fs';
import { resolve } from 'node:path';
import { orUndefined, SandboxError } from '../errors.ts';
import type { Scratch } from '../types.ts';
import type { Machine } from './machine.ts';
import { isInside, realPathOf } from './paths.ts';

/** The real path of the caller's `home`. A link is refused, since we change the folder's owner and mode. */
export function checkHome(given: string, machine: Machine): string {
  const path = resolve(given);
  const real = orUndefined(() => lstatSync(path))?.isDirectory() && realPathOf(path);
  if (!real) throw new SandboxError('invalid-option', `The home ${path} is not a folder`);
  if (machine.isTooWide(real) || machine.isShared(real)) {
    throw new SandboxError('invalid-option', `${real} holds other programs' files, and is never a sandbox's home`, {
      remedy: 'Make a folder for it.',
    });
  }
  return real;
}

/**
 * Lets the sandbox's user into the home, whatever mode the last command left on it. What is inside is that command's
 * work, so we never look at it.
 */
export function openHome(home: string, owner: number | undefined, mode = 0o700): void {
  const stats = lstatSync(home);
  if (owner !== undefined && stats.uid !== owner) lchownSync(home, owner, owner);
  if ((stats.mode & mode) !== mode) chmodSync(home, mode);
}

/**
 * Moves the home away from these other paths. A mount point within it would be made among the command's own files,
 * where a link could lead it elsewhere.
 */
export function withHomeApart(scratch: Scratch, others: readonly string[]): Scratch {
  let { home } = scratch;
  while (others.some((path) => isInside(path, home))) home += '-home';
  return { ...scratch, home };
}
