import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '@plugproof/core';
import { writing } from '../../scratch.ts';
import { isFailure } from '../../stage/staging.ts';
import { unshare } from '../../store/files.ts';
import { openStore, type Store } from '../../store/store.ts';
import type { ArtifactContext, StagingFailure } from '../../types.ts';
import type { Platform } from '../ecosystem.ts';
import type { Answers } from './extension.ts';
import { stagingFailure } from './failure.ts';
import { describeTree, type InstalledTree } from './installed.ts';
import { lockedPackages, vetLockfile, withoutAddresses } from './lockfile.ts';
import { objectAt } from './manifest.ts';
import { keepResolution, lastResolution, type Resolution } from './resolutions.ts';
import { type NpmFailure, recordFetch, runNpm, writeProject } from './run.ts';
import { supplyFrom } from './supply.ts';

export type InstallContext = ArtifactContext & { readonly platform?: Platform };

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

const RESOLVE = ['install', '--package-lock-only', '--lockfile-version=3', '--save'];

/** Resolves the dependencies into a lockfile and installs nothing. */
export async function resolveTree(
  project: string,
  what: string,
  context: InstallContext,
): Promise<JsonObject | StagingFailure> {
  const { failure } = await runNpm([...RESOLVE, ...layoutFlags(context)], project, context);
  return resolvedLockfile(project, what, failure, context);
}

function resolvedLockfile(
  project: string,
  what: string,
  failure: NpmFailure | undefined,
  context: InstallContext,
): JsonObject | StagingFailure {
  recordFetch(context, { what: 'metadata', spec: what }, failure?.summary);
  if (failure) return stagingFailure(failure);
  const { packages } = objectAt(join(project, 'package-lock.json')) ?? {};
  return packages ? { lockfileVersion: 3, packages } : { status: 'unsupported', reason: 'npm wrote no lockfile' };
}

/**
 * Resolves afresh and installs, scripts off, in one run of npm, which waits while the lockfile is vetted. `request`
 * stands for all that is in the project, and is what an earlier resolution is found by.
 */
export async function resolveAndInstall(
  project: string,
  { request, what }: { readonly request: string; readonly what: string },
  context: InstallContext,
): Promise<InstalledTree | StagingFailure> {
  const store = openStore(context);
  let earlier: Resolution | undefined;
  let install: Install | StagingFailure | undefined;
  let supply: Answers = {};
  let count = 0;
  const answers: Answers = {
    chosen: () => context.progress?.({ type: 'step', message: `resolving ${what}: ${++count} packages` }),
    recall({ settings }) {
      earlier = store && lastResolution(store, request, settings);
      return earlier?.documents;
    },
    async resolved({ holds, settings, documents }) {
      if (holds)
        writing(project, () => writeFileSync(join(project, 'package-lock.json'), JSON.stringify(earlier?.lockfile)));
      const lockfile = resolvedLockfile(project, what, undefined, context);
      if (store && documents && !holds && !isFailure(lockfile))
        await keepResolution(store, request, { settings, documents, lockfile });
      install = isFailure(lockfile) ? lockfile : prepareInstall(project, { lockfile, what, store }, context);
      if (!isFailure(install)) supply = install.answers;
      return !isFailure(install);
    },
    place: (wanted) => supply.place?.(wanted),
    unpack: (wanted) => supply.unpack?.(wanted),
  };
  const { failure } = await runNpm([...RESOLVE, ...layoutFlags(context)], project, context, answers);
  if (install) return isFailure(install) ? install : install.finish(failure);
  // npm ended without asking: it failed, or the extension does not fit it.
  const lockfile = resolvedLockfile(project, what, failure, context);
  return isFailure(lockfile) ? lockfile : installTree(project, { lockfile, frozen: false, what }, context);
}

/** Installs what a lockfile says, scripts off. */
export async function installTree(
  project: string,
  { lockfile, frozen, what }: { readonly lockfile: JsonObject; readonly frozen: boolean; readonly what: string },
  context: InstallContext,
): Promise<InstalledTree | StagingFailure> {
  // npm fills in what a plugin's own lockfile leaves out, so there it may change the mode of any file.
  const copying = { ...context, mountedReadOnly: false };
  const install = prepareInstall(project, { lockfile, what, store: openStore(context) }, copying);
  if (isFailure(install)) return install;
  const args = [
    ...(frozen ? ['ci'] : ['install', '--prefer-offline']),
    '--no-package-lock-only',
    ...layoutFlags(context),
  ];
  return install.finish((await runNpm(args, project, context, install.answers)).failure);
}

/** A vetted lockfile that npm may now install. */
interface Install {
  readonly answers: Answers;
  finish(failure: NpmFailure | undefined): InstalledTree | StagingFailure;
}

function prepareInstall(
  project: string,
  { lockfile, what, store }: { readonly lockfile: JsonObject; readonly what: string; readonly store?: Store },
  context: InstallContext,
): Install | StagingFailure {
  const packages = lockedPackages(lockfile);
  const refusal = vetLockfile(packages, project);
  if (refusal) return refusal;
  const manifest = objectAt(join(project, 'package.json')) ?? {};
  writeProject(project, withoutAddresses(manifest), withoutAddresses(lockfile));
  const mayShare = context.mountedReadOnly === true && !packages.some(({ entry }) => entry.hasInstallScript);
  return {
    answers: store ? supplyFrom(store, { project, what, packages, mayShare }, context) : {},
    finish(failure) {
      store?.trim();
      recordFetch(context, { what: 'dependencies', spec: what, packages: packages.length }, failure?.summary);
      if (failure) return stagingFailure(failure);
      const tree = describeTree(project, packages);
      // The registry did not tell of this script, and it will be run with the tree writable.
      if (mayShare && tree.skippedScripts.length > 0)
        writing(project, () => unshare(join(project, 'node_modules'), join(project, 'spare')));
      return tree;
    },
  };
}
