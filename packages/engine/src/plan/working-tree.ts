import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Workload } from '@plugproof/policy/internal';

/** `node_modules` is too large to copy, but development servers keep their caches in it. */
const CACHES = ['.cache', '.mf', '.tmp', '.vite', '.vite-temp'];

/** The user's own folders of which a server may get a throw-away, writable copy. None for code that we installed. */
export function workingTreeOf({ installs }: Workload): string[] {
  return installs.flatMap((install) => {
    if (install.kind !== 'in-place' || !install.mounts.includes(install.folder)) return [];
    const modules = join(install.folder, 'node_modules');
    return [install.folder, ...(existsSync(modules) ? CACHES.map((name) => join(modules, name)) : [])];
  });
}
