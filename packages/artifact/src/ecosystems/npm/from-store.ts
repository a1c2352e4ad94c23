import { rmSync } from 'node:fs';
import { join } from 'node:path';
import valid from 'semver/functions/valid.js';
import { writing } from '../../scratch.ts';
import { placeFiles, unshare } from '../../store/files.ts';
import { openStore } from '../../store/store.ts';
import { linkBins, lockedBins } from './bin-links.ts';
import type { InstallContext } from './context.ts';
import { describeTree, type InstalledTree } from './installed.ts';
import type { Locked } from './lockfile.ts';
import { isPackageName, objectAt, textOrEmpty } from './manifest.ts';
import { packagesToInstall } from './optional.ts';
import { kindOf } from './spec.ts';
import { ownTarball, sha512Of, supply } from './supply.ts';

/**
 * Lays out the tree of a vetted lockfile that npm has just made, with packages from the store. Undefined, with nothing
 * installed, for a tree that is left to npm.
 */
export async function installFromStore(
  project: string,
  { packages, what }: { readonly packages: readonly Locked[]; readonly what: string },
  context: InstallContext,
): Promise<InstalledTree | undefined> {
  const wanted = packagesToInstall(packages, objectAt(join(project, 'package.json')) ?? {}, context);
  const store = wanted?.every(isPlain) ? openStore(context) : undefined;
  if (!wanted || !store) return undefined;
  try {
    const entries = await supply(wanted, { store, project, what }, context);
    if (!entries) return undefined;
    const mayShare = context.mountedReadOnly === true && !wanted.some(({ entry }) => entry.hasInstallScript);
    const place = (locked: Locked): boolean => {
      const entry = entries.get(sha512Of(locked) ?? '');
      const bins = new Set(lockedBins(locked).map(([, file]) => file.toLowerCase()));
      const isShared = (path: string) => mayShare && !bins.has(path.toLowerCase());
      // npm has rules of its own for modules that come inside a package.
      if (!entry || entry.data.folders.some((folder) => folder.toLowerCase() === 'node_modules')) return false;
      return placeFiles(entry, join(project, locked.location), isShared);
    };
    return writing(project, () => {
      const modules = join(project, 'node_modules');
      if (!wanted.every(place)) return void rmSync(modules, { recursive: true, force: true });
      linkBins(project, wanted);
      const tree = describeTree(project, wanted);
      // The registry did not tell of this script, and it will be run with the tree writable.
      if (mayShare && tree.skippedScripts.length > 0) unshare(modules, join(project, 'spare'));
      return tree;
    });
  } finally {
    store.trim();
  }
}

/** One tarball, of the registry or of our own, in a folder of `node_modules`. */
function isPlain(locked: Locked): boolean {
  const { location, name, entry } = locked;
  if (entry.link || entry.hasShrinkwrap || entry.bundleDependencies || entry.inBundle || entry.extraneous) return false;
  const [start, ...folders] = `/${location}`.split('/node_modules/');
  const isRelease = kindOf(textOrEmpty(entry.resolved)) !== 'path' && valid(textOrEmpty(entry.version)) !== null;
  const hasSource = sha512Of(locked) !== undefined && (isRelease || ownTarball(locked) !== undefined);
  return hasSource && start === '' && [name, ...folders].every(isPackageName);
}
