import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '@plugproof/core/internal';
import type { Workload } from '@plugproof/policy/internal';

/** `node_modules` is too large to copy, but development servers keep their caches in it. */
const CACHES = ['.cache', '.mf', '.tmp', '.vite', '.vite-temp'];

const statsOf = (path: string) => attempt(() => lstatSync(path));

/** The user's own folders of which a server may get a throw-away, writable copy. None for code that we installed. */
export function workingTreeOf({ installs }: Workload): string[] {
  return installs.flatMap((install) => {
    if (install.kind !== 'in-place' || !install.mounts.includes(install.folder)) return [];
    const modules = join(install.folder, 'node_modules');
    const caches = statsOf(modules)?.isDirectory() ? CACHES.map((name) => join(modules, name)) : [];
    // A link may lead out of the tree.
    return [install.folder, ...caches.filter((path) => statsOf(path)?.isDirectory() ?? true)];
  });
}
