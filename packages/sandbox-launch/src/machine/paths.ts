import { readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { orUndefined } from '../errors.ts';

/** Windows takes either slash, and a manifest's path goes on from its root with `/`. */
export const isInside = (path: string, folder: string): boolean =>
  path.startsWith(folder) &&
  (path === folder || folder.endsWith(sep) || [sep, '/'].includes(path.charAt(folder.length)));

export const isInsideAny = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => isInside(path, folder));

export const statOf = (path: string) => orUndefined(() => statSync(path, { throwIfNoEntry: false }));
export const namesIn = (folder: string): string[] => orUndefined(() => readdirSync(folder)) ?? [];
export const linkOf = (path: string) => orUndefined(() => readlinkSync(path));
export const realPathOf = (path: string) => orUndefined(() => realpathSync.native(path));

export function isExecutable(path: string): boolean {
  const stats = statOf(path);
  return stats?.isFile() === true && (process.platform === 'win32' || (stats.mode & 0o111) !== 0);
}

/** Drops each path that lies within another. */
export function outermost(paths: readonly string[]): string[] {
  const kept: string[] = [];
  for (const path of [...paths].sort()) if (!isInsideAny(path, kept)) kept.push(path);
  return kept;
}

export function ancestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [...ancestors(parent), parent];
}

/** The symbolic links that the kernel follows to resolve an absolute path, as [link, its text]. */
export function linksOnTheWay(path: string): [string, string][] {
  const links: [string, string][] = [];
  const parts = path.split('/');
  let reached = '/';
  while (parts.length > 0 && links.length < 40) {
    const next = join(reached, parts.shift() ?? '');
    const text = linkOf(next);
    if (text) {
      links.push([next, text]);
      parts.unshift(...text.split('/'));
      if (text.startsWith('/')) reached = '/';
    } else reached = next;
  }
  return links;
}
