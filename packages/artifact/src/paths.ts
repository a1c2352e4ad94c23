import { isAbsolute, relative, sep } from 'node:path';

/** Whether `path` is `folder` or below it, by their names alone. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The way from one path to another, with `/` on every system. */
export const wayTo = (from: string, to: string): string => relative(from, to).replaceAll(sep, '/');
