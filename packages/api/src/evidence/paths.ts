import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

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

export const pathsWithin = (folder: string, files: readonly string[]): string[] =>
  [...new Set(files.flatMap((file) => pathWithin(folder, file) || []))].sort();
