import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { JsonObject, Snapshot } from '@plugproof/core';
import type { LockedCode } from '@plugproof/core/internal';
import { openArchive } from '../../sources/archive/source.ts';
import { broken, inFolder, inScratch, isFailure, type Prepared } from '../../stage/staging.ts';
import type { PackageFiles, Staging, StagingFailure } from '../../types.ts';
import type { InstallInput, LockedPlace } from '../ecosystem.ts';
import type { InstallContext } from './context.ts';
import { READ_LIMIT } from './guard.ts';
import { installTree } from './install.ts';
import { lockTree, unlockTree } from './lock.ts';
import { foreignDependency } from './lockfile.ts';
import { defaultBin, isPackageName, objectAt, objectIn } from './manifest.ts';
import { packTarball } from './pack.ts';
import { addTarball, resolveProject, resolveWithSiblings } from './project.ts';
import { Publisher } from './publish.ts';
import { type Release, releaseOf } from './release.ts';
import { writeProject } from './run.ts';
import { parseRegistrySpec } from './spec.ts';

export async function install(input: InstallInput, context: InstallContext): Promise<Staging> {
  if ('specs' in input) return installSpecs(input.specs, context);
  const { source, dir } = input;
  const tarball = source.kind !== 'mcpb' && dir === '' ? source.archive : undefined;
  const folder = source.archive ? undefined : join(source.root, dir);
  const release = source.kind === 'npm' && tarball ? await releaseOf(source, context) : {};
  return installFiles(
    { files: await source.packed(dir), folder },
    { tarball, published: source.kind === 'npm', ...release },
    context,
  );
}

export async function installFromLock(code: LockedCode, place: LockedPlace, context: InstallContext): Promise<Staging> {
  if (!isPackageName(code.name)) return broken('bad-lockfile', `"${code.name}" is no name of a package`);
  return inFolder(place.folder, context, (project) =>
    installLocked(project, { name: code.name, exact: true }, unlockTree(code, place), context),
  );
}

export async function stagePackage(
  input: { readonly tarball: string } | PackageFiles,
  context: InstallContext,
): Promise<Staging> {
  if ('files' in input) return installFiles(input, {}, context);
  const source = await openArchive(resolve(context.cwd, input.tarball), input.tarball, context);
  return install({ source, dir: '' }, context).finally(source.close);
}

/** `tarball` is the path of an archive of these files, where there is one already. */
async function installFiles(
  { files, folder }: PackageFiles,
  {
    tarball,
    published,
    deprecated,
    lockfile: resolved,
  }: Release & { readonly tarball?: string; readonly published?: boolean },
  context: InstallContext,
): Promise<Staging> {
  const manifest = objectIn(files, 'package.json');
  const name = manifest?.name;
  if (!manifest || typeof name !== 'string' || !isPackageName(name)) {
    const reason = manifest ? 'package.json has no name that npm accepts' : 'it has no package.json that npm can read';
    return broken('bad-manifest', reason);
  }
  return (
    foreignDependency(name, manifest) ??
    inScratch(context, async (project) => {
      const specifier = addTarball(project, 'package', tarball ?? (await packTarball(files)));
      const path = join(project, specifier.slice('file:'.length));
      const io = { ...context, env: { ...context.env, [READ_LIMIT]: readLimit(path, files) } };
      const siblings = new Publisher().siblingsOf(folder);
      if (resolved)
        writeProject(project, JSON.stringify({ private: true, dependencies: { [name]: manifest.version } }));
      const lockfile = resolved ?? (await resolveWithSiblings(project, { [name]: specifier }, siblings, io));
      const installed = await installLocked(project, { name, published }, lockfile, io);
      if (isFailure(installed)) return installed;
      // Only the registry knows this, and the package may have been installed from its tarball.
      const packages = installed.packages?.map((each) =>
        deprecated && each.folder === installed.root ? { ...each, locked: { ...each.locked, deprecated } } : each,
      );
      return { ...installed, packages, tarball: path };
    })
  );
}

/** For a large package, how many bytes of its tarball expand to about 8 MiB. */
function readLimit(tarball: string, { files }: Snapshot): string | undefined {
  const steps = files.reduce((sum, { size }) => sum + size, 0) / 2 ** 23;
  return steps > 4 ? String(Math.ceil(statSync(tarball).size / steps)) : undefined;
}

async function installSpecs(specs: readonly string[], context: InstallContext): Promise<Staging> {
  const parsed = specs.map(parseRegistrySpec);
  const [first] = parsed;
  if (!first || !parsed.every((spec) => spec !== undefined)) {
    return {
      status: 'unsupported',
      code: 'not-in-registry',
      reason: 'plugproof cannot stage what the launcher would fetch: only packages of your npm registry',
    };
  }
  const dependencies = Object.fromEntries(parsed.map(({ name, range }) => [name, range]));
  return inScratch(context, async (project) =>
    installLocked(project, first, await resolveProject(project, dependencies, context), context),
  );
}

async function installLocked(
  project: string,
  { name, published = false, exact }: { readonly name: string; readonly published?: boolean; readonly exact?: boolean },
  lockfile: JsonObject | StagingFailure,
  context: InstallContext,
): Promise<Prepared | StagingFailure> {
  if (isFailure(lockfile)) return lockfile;
  const installed = await installTree(project, { lockfile, frozen: false, exact, what: name }, context);
  if (isFailure(installed)) return installed;
  const code = join(project, 'node_modules');
  const root = join(code, name);
  const binLink = (bin = defaultBin(objectAt(join(root, 'package.json')) ?? {})) => {
    const link = bin && !/[/\\]|^\.+$/.test(bin) && join(code, '.bin', bin);
    return link && existsSync(link) ? link : undefined;
  };
  const lock = () => lockTree(project, name, lockfile, published);
  return { root, code, mounts: [code], binLink, lock, ...installed };
}
