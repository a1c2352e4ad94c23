import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type JsonObject, LIMITS, readBounded } from '@plugproof/core';
import { packTarball } from '../archive/pack.ts';
import { openArchive } from '../archive/source.ts';
import { installTree, isFailure } from '../npm/install.ts';
import { foreignDependency } from '../npm/lockfile.ts';
import { defaultBin, isPackageName, objectAt, objectIn } from '../npm/manifest.ts';
import { addTarball, resolveProject, resolveWithSiblings } from '../npm/project.ts';
import { Publisher } from '../npm/publish.ts';
import { parseRegistrySpec } from '../npm/spec.ts';
import type { ArtifactContext, Launcher, PackageFiles, Staging, StagingFailure } from '../types.ts';
import { inScratch, type Prepared } from './staging.ts';

export async function stagePackage(
  input: { readonly tarball: string } | PackageFiles,
  context: ArtifactContext,
): Promise<Staging> {
  const { manifest, bytes, siblings } =
    'tarball' in input ? await fromTarball(input.tarball, context) : await fromFiles(input);
  const name = manifest?.name;
  if (!manifest || typeof name !== 'string' || !isPackageName(name)) {
    const reason = manifest ? 'package.json has no name that npm accepts' : 'it has no package.json that npm can read';
    return { status: 'broken', reason, detail: [] };
  }
  return (
    foreignDependency(name, manifest) ??
    inScratch(context, async (project) => {
      const specifier = addTarball(project, 'package', bytes);
      const lockfile = await resolveWithSiblings(project, { [name]: specifier }, siblings, context);
      const installed = await install(project, name, lockfile, context);
      return isFailure(installed)
        ? installed
        : { ...installed, tarball: join(project, specifier.slice('file:'.length)) };
    })
  );
}

export async function stageLauncher(launcher: Launcher, context: ArtifactContext): Promise<Staging> {
  const specs = launcher.npm ? [launcher.npm.spec, ...(launcher.npm.extra ?? [])].map(parseRegistrySpec) : [];
  const [first] = specs;
  if (!first || !specs.every((spec) => spec !== undefined)) {
    return {
      status: 'unsupported',
      reason: `plugproof cannot stage what ${launcher.tool} would fetch: only packages of your npm registry`,
    };
  }
  const dependencies = Object.fromEntries(specs.map(({ name, range }) => [name, range || 'latest']));
  return inScratch(context, async (project) =>
    install(project, first.name, await resolveProject(project, dependencies, context), context),
  );
}

async function fromTarball(tarball: string, context: ArtifactContext) {
  const path = resolve(context.cwd, tarball);
  const bytes = readBounded(path, LIMITS.archiveBytes, tarball);
  const source = await openArchive(path, tarball, context);
  const manifest = objectIn(source.tree, 'package.json');
  await source.close();
  return { manifest, bytes, siblings: async () => [] };
}

async function fromFiles({ files, folder }: PackageFiles) {
  const siblings = new Publisher().siblingsOf(folder);
  return { manifest: objectIn(files, 'package.json'), bytes: await packTarball(files), siblings };
}

async function install(
  project: string,
  name: string,
  lockfile: JsonObject | StagingFailure,
  context: ArtifactContext,
): Promise<Prepared | StagingFailure> {
  if (isFailure(lockfile)) return lockfile;
  const installed = await installTree(project, { lockfile, frozen: false, what: name }, context);
  if (isFailure(installed)) return installed;
  const code = join(project, 'node_modules');
  const root = join(code, name);
  const binLink = (bin = defaultBin(objectAt(join(root, 'package.json')) ?? {})) => {
    const link = bin && !/[/\\]|^\.+$/.test(bin) && join(code, '.bin', bin);
    return link && existsSync(link) ? link : undefined;
  };
  return { root, code, mounts: [code], binLink, skippedScripts: installed.skippedScripts };
}
