import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isObject } from '@plugproof/core';
import type { InstalledPackage, Staged } from '../../types.ts';
import type { Locked } from './lockfile.ts';
import { objectAt, textOrEmpty } from './manifest.ts';

export type InstalledTree = Required<Pick<Staged, 'packages' | 'skippedScripts'>>;

/** The packages of a lockfile that npm did install. Their files, not the registry, say which have an install script. */
export function describeTree(project: string, locked: readonly Locked[]): InstalledTree {
  const packages = locked.flatMap(
    ({ name, location, entry: { hasInstallScript: _, ...entry } }): InstalledPackage[] => {
      const folder = join(project, location);
      if (!existsSync(folder)) return [];
      const version = textOrEmpty(entry.version) || undefined;
      return [
        { name, version, folder, locked: hasInstallScript(folder) ? { ...entry, hasInstallScript: true } : entry },
      ];
    },
  );
  const withScripts = packages.filter(({ locked }) => locked.hasInstallScript);
  return { packages, skippedScripts: [...new Set(withScripts.map(({ name }) => name))].sort() };
}

/** For a binding.gyp, npm runs `node-gyp rebuild` unasked. */
function hasInstallScript(folder: string): boolean {
  const { scripts, gypfile } = objectAt(join(folder, 'package.json')) ?? {};
  const declared = isObject(scripts) && Boolean(scripts.preinstall || scripts.install || scripts.postinstall);
  return declared || (gypfile !== false && existsSync(join(folder, 'binding.gyp')));
}
