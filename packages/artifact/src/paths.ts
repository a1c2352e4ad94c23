import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { attempt } from '@plugproof/core/internal';

/** Whether `path` is `folder` or below it, by their names alone. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The way from one path to another, with `/` on every system. */
export const wayTo = (from: string, to: string): string => relative(from, to).replaceAll(sep, '/');

export const realPath = (path: string): string | undefined =>
  existsSync(path) ? attempt(() => realpathSync.native(path)) : undefined;
