import { join } from 'node:path';
import type { JsonObject } from '@plugproof/core';
import type { StagingFailure } from '../../types.ts';
import type { InstallContext } from './context.ts';
import { stagingFailure } from './failure.ts';
import { installFromStore } from './from-store.ts';
import { describeTree, type InstalledTree } from './installed.ts';
import { lockedPackages, vetLockfile, withoutAddresses } from './lockfile.ts';
import { objectAt } from './manifest.ts';
import { recordFetch, runNpm, runNpmFromCache, writeProject } from './run.ts';

/** npm's defaults, which is what users get, whatever this machine's configuration says. */
const LAYOUT = [
  '--install-strategy=hoisted',
  '--include=optional',
  '--include=peer',
  '--include=dev',
  '--package-lock',
  '--bin-links',
  '--no-install-links',
  '--no-legacy-peer-deps',
  '--no-strict-peer-deps',
  '--umask=022',
];

/** The platform decides which optional native packages npm installs. */
const layoutFlags = ({ platform }: InstallContext): string[] =>
  platform
    ? [...LAYOUT, `--os=${platform.os}`, `--cpu=${platform.cpu}`, ...(platform.libc ? [`--libc=${platform.libc}`] : [])]
    : LAYOUT;

/** Resolves the dependencies into a lockfile and installs nothing, so that the lockfile can be vetted first. */
export async function resolveTree(
  project: string,
  what: string,
  context: InstallContext,
): Promise<JsonObject | StagingFailure> {
  context.progress?.({ type: 'step', message: `resolving the dependencies of ${what}` });
  const args = ['install', '--package-lock-only', '--lockfile-version=3', '--save', ...layoutFlags(context)];
  const { failure } = await runNpm(args, project, context);
  recordFetch(context, { what: 'metadata', spec: what }, failure?.summary);
  if (failure) return stagingFailure(failure, project, context);
  const { packages } = objectAt(join(project, 'package-lock.json')) ?? {};
  return packages ? { lockfileVersion: 3, packages } : { status: 'unsupported', reason: 'npm wrote no lockfile' };
}

interface TreeToInstall {
  readonly lockfile: JsonObject;
  /** The lockfile came with a plugin. */
  readonly frozen: boolean;
  /** npm must fail, and not mend the tree, where the lockfile does not satisfy a package. */
  readonly exact?: boolean;
  readonly what: string;
}

/** Installs what a lockfile says, scripts off: from the store where that is sure to give npm's tree, or else with npm. */
export async function installTree(
  project: string,
  { lockfile, frozen, exact = frozen, what }: TreeToInstall,
  context: InstallContext,
): Promise<InstalledTree | StagingFailure> {
  const packages = lockedPackages(lockfile);
  const refusal = vetLockfile(packages, project);
  if (refusal) return refusal;
  const manifest = objectAt(join(project, 'package.json')) ?? {};
  writeProject(project, withoutAddresses(manifest), withoutAddresses(lockfile));
  const fetched = { what: 'dependencies', spec: what, packages: packages.length };
  // A plugin's own lockfile is npm's to judge, and its digests are not the registry's word.
  const stored = frozen ? undefined : await installFromStore(project, { packages, what }, context);
  if (stored) {
    recordFetch(context, fetched, undefined);
    return stored;
  }
  context.progress?.({ type: 'step', message: `installing ${what}: ${packages.length} packages, with npm` });
  const args = [exact ? 'ci' : 'install', '--no-package-lock-only', ...layoutFlags(context)];
  const { failure } = await (frozen ? runNpm : runNpmFromCache)(args, project, context);
  recordFetch(context, fetched, failure?.summary);
  return failure ? stagingFailure(failure, project, context) : describeTree(project, packages);
}
