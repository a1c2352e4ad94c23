import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type JsonObject, PlugproofError } from '@plugproof/core';
import { broken } from '../../stage/staging.ts';
import type { ArtifactContext, Staged, StagingFailure } from '../../types.ts';
import type { Platform } from '../ecosystem.ts';
import { lockedPackages, notFetched, outsidePath, vetLockfile, withoutAddresses } from './lockfile.ts';
import { objectAt, textOrEmpty } from './manifest.ts';
import { type NpmFailure, recordFetch, runNpm, writeProject } from './run.ts';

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

/** npm's codes for the faults that the package's users would meet too. */
const OWN_FAULTS: Readonly<Record<string, StagingFailure['code']>> = {
  ETARGET: 'no-such-release',
  ENOVERSIONS: 'no-such-release',
  EUNSUPPORTEDPROTOCOL: 'local-dependency',
  EMISSINGTARGET: 'local-dependency',
  ENOLOCAL: 'local-dependency',
  EINVALIDTAGNAME: 'bad-manifest',
  EINVALIDPACKAGENAME: 'bad-manifest',
  EJSONPARSE: 'bad-manifest',
  EOVERRIDE: 'bad-manifest',
  ERESOLVE: 'peer-conflict',
};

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
  const args = ['install', '--package-lock-only', '--lockfile-version=3', '--save', ...layoutFlags(context)];
  const { failure } = await runNpm(args, project, context);
  recordFetch(context, { what: 'metadata', spec: what }, failure?.summary);
  if (failure) return stagingFailure(failure);
  const { packages } = objectAt(join(project, 'package-lock.json')) ?? {};
  return packages ? { lockfileVersion: 3, packages } : { status: 'unsupported', reason: 'npm wrote no lockfile' };
}

/** Installs what a lockfile says, scripts off, and gives the names of the packages that wanted to run one. */
export async function installTree(
  project: string,
  { lockfile, frozen, what }: { readonly lockfile: JsonObject; readonly frozen: boolean; readonly what: string },
  context: InstallContext,
): Promise<Pick<Staged, 'packages' | 'skippedScripts'> | StagingFailure> {
  const packages = lockedPackages(lockfile);
  const refusal = vetLockfile(packages, project);
  if (refusal) return refusal;
  const manifest = objectAt(join(project, 'package.json')) ?? {};
  writeProject(project, withoutAddresses(manifest), withoutAddresses(lockfile));
  const args = [frozen ? 'ci' : 'install', '--no-package-lock-only', ...layoutFlags(context)];
  const { failure } = await runNpm(frozen ? args : [...args, '--prefer-offline'], project, context);
  recordFetch(context, { what: 'dependencies', spec: what, packages: packages.length }, failure?.summary);
  if (failure) return stagingFailure(failure);
  const installed = packages
    .map(({ name, location, entry }) => ({
      name,
      version: textOrEmpty(entry.version) || undefined,
      folder: join(project, location),
      locked: entry,
    }))
    .filter(({ folder }) => existsSync(folder));
  const withScripts = installed.filter(({ locked }) => locked.hasInstallScript);
  return { packages: installed, skippedScripts: [...new Set(withScripts.map(({ name }) => name))].sort() };
}

function stagingFailure({ code, summary, detail }: NpmFailure): StagingFailure {
  if (code === 'ENOSPC' || code === 'EDQUOT')
    throw new PlugproofError('not-written', 'npm could not install: the disk is full');
  if (code === 'EALLOWGIT') return notFetched('a dependency comes', 'git');
  if (code === 'EALLOWREMOTE') return notFetched('a dependency comes', 'url');
  if (code === 'EALLOWFILE') return outsidePath([]);
  if (code === 'E404') {
    const specs = /'([^']+)'/.exec(detail.join(' '))?.slice(1);
    return { ...broken('no-such-release', `the registry does not have ${specs?.[0] ?? 'a dependency'}`), specs };
  }
  if (code === 'EUSAGE') {
    const mismatches = detail.filter((line) => /^(?:Missing|Invalid):/.test(line));
    return broken('bad-lockfile', 'package.json and its lockfile disagree', mismatches);
  }
  // A version that npm's `before` setting hides is missing only on this machine, so that is not the package's fault.
  if (OWN_FAULTS[code] && !summary.includes('with a date before')) {
    const reason = summary.replace(/\.$/, '');
    return { ...broken(OWN_FAULTS[code], reason, detail), specs: /found for (.+)/.exec(reason)?.slice(1) };
  }
  return { status: 'unsupported', reason: `npm could not install it here: ${summary}` };
}
