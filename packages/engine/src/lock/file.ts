import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText, LIMITS, PlugproofError, readBounded, suggest } from '@plugproof/core';
import { type Lock, type LockedServer, lockedAs, parseLock } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';

export const LOCK_FILE = 'plugproof.lock';

/** `file` is as the user knows it. Throws `unreadable`, `malformed` or `limit`. */
export function readLock(file: string, { cwd }: Pick<Context, 'cwd'>): Lock {
  const path = resolve(cwd, file);
  if (!existsSync(path)) {
    const hint = 'plugproof approve TARGET writes one, and --lock FILE names one elsewhere.';
    throw new PlugproofError('unreadable', `${file}: there is no such lock`, { hint });
  }
  return parseLock(decodeText(readBounded(path, LIMITS.documentBytes, file), file).text, file);
}

/** Throws `no-target`, with the names that it has. */
export function requireLocked(name: string, lock: Lock, file: string): LockedServer {
  const server = lockedAs(lock, name);
  if (server) return server;
  const names = Object.keys(lock.servers);
  const near = suggest(name, names);
  const hint = near ? `Did you mean ${near}?` : `It has: ${names.join(', ') || 'none'}`;
  throw new PlugproofError('no-target', `${file} has no server called "${name}"`, { hint });
}
