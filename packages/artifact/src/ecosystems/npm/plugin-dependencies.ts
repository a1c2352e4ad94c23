import { isObject, type JsonObject, type Snapshot } from '@plugproof/core';
import { broken, isFailure } from '../../stage/staging.ts';
import type { InstallContext } from './context.ts';
import { installTree, resolveTree } from './install.ts';
import { foreignDependency } from './lockfile.ts';
import { installedDependencies, NPM_LOCKFILES, objectIn } from './manifest.ts';

/** As Claude Code does: with development dependencies too. Call it only for a plugin that `hasLockfile`. */
export async function installPluginDependencies(files: Snapshot, root: string, context: InstallContext) {
  const manifest = objectIn(files, 'package.json');
  const own = NPM_LOCKFILES.find((name) => files.entry(name));
  if (!manifest) return undefined;
  const wanted = {
    ...manifest,
    dependencies: { ...listed(manifest.devDependencies), ...listed(manifest.dependencies) },
  };
  const needed = installedDependencies(files.list('node_modules') ? manifest : wanted);
  // `npm ci` would first delete the modules that the plugin ships.
  if (needed.every(([name]) => files.list(`node_modules/${name}`))) return undefined;
  const what = typeof manifest.name === 'string' ? manifest.name : 'the plugin';
  const unreadable = broken('bad-lockfile', `${own} is not a JSON object`);
  // npm cannot read Bun's lockfile, so there the ranges are resolved afresh.
  const lockfile =
    foreignDependency(what, wanted) ??
    (own ? (lockfileIn(files, own) ?? unreadable) : await resolveTree(root, what, context));
  return isFailure(lockfile) ? lockfile : installTree(root, { lockfile, frozen: true, what }, context);
}

const listed = (value: unknown): JsonObject => (isObject(value) ? value : {});

function lockfileIn(files: Snapshot, name: string): JsonObject | undefined {
  const value = objectIn(files, name);
  if (!value) return undefined;
  const { lockfileVersion, packages, dependencies } = value;
  return isObject(packages) ? { lockfileVersion: 3, packages } : { lockfileVersion, dependencies };
}
