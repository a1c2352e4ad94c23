import { type JsonObject, PlugproofError, type Snapshot } from '@plugproof/core';
import { memorySnapshot } from '../../snapshot/memory.ts';
import { isFailure } from '../../stage/staging.ts';
import type { ArtifactContext, PackageFiles } from '../../types.ts';
import { foreignDependency, lockedPackages } from './lockfile.ts';
import {
  bundledNames,
  INSTALLED_FIELDS,
  installedDependencies,
  isPackageName,
  NPM_LOCKFILES,
  objectIn,
  stringEntries,
} from './manifest.ts';
import { packTarball } from './pack.ts';
import { addTarball, resolveWithSiblings } from './project.ts';
import { Publisher } from './publish.ts';

export interface LockedRelease {
  readonly name: string;
  readonly version: string;
}

const STAND_IN = 'plugproof-subject';

/** The package and all that its users get with it: the modules that it ships, what it locks, or a fresh resolve. */
export async function productionReleases(
  input: PackageFiles,
  project: string,
  context: ArtifactContext,
): Promise<LockedRelease[]> {
  const { files } = input;
  const manifest = objectIn(files, 'package.json') ?? {};
  const shipped = shippedModules(files);
  const lockfile = NPM_LOCKFILES.map((name) => objectIn(files, name)).find(Boolean);
  const complete = installedDependencies(manifest).every(([name]) => files.entry(`node_modules/${name}/package.json`));
  const installed = lockedPackages(complete ? {} : (lockfile ?? (await resolveAfresh(input, project, context))))
    .filter(({ entry, name }) => !entry.dev && !entry.link && name !== STAND_IN)
    .map(({ name, entry }) => ({ name, version: entry.version }));
  const own = manifest.private ? [] : [manifest];
  const releases = new Map<string, LockedRelease>();
  for (const { name, version } of [...own, ...shipped, ...installed]) {
    if (typeof name === 'string' && typeof version === 'string' && isPackageName(name))
      releases.set(`${name}@${version}`, { name, version });
  }
  return [...releases.values()];
}

const shippedModules = (files: Snapshot): JsonObject[] =>
  files.files
    .filter(({ path }) => /(?:^|\/)node_modules\/(?:@[^/]+\/)?[^/]+\/package\.json$/.test(path))
    .map(({ path }) => objectIn(files, path) ?? {});

async function resolveAfresh(input: PackageFiles, project: string, context: ArtifactContext): Promise<JsonObject> {
  const siblings = new Publisher().siblingsOf(input.folder);
  const manifest = objectIn(input.files, 'package.json') ?? {};
  const bundled = bundledNames(manifest);
  const fetched = (field: string) =>
    Object.fromEntries(stringEntries(manifest[field]).filter(([name]) => !bundled.includes(name)));
  const subject = {
    ...Object.fromEntries(INSTALLED_FIELDS.map((field) => [field, fetched(field)])),
    peerDependenciesMeta: manifest.peerDependenciesMeta,
    name: STAND_IN,
    version: '0.0.0',
  };
  const tarball = await packTarball(memorySnapshot({ 'package.json': JSON.stringify(subject) }));
  const result =
    foreignDependency('it', subject) ??
    (await resolveWithSiblings(project, { [STAND_IN]: addTarball(project, 'package', tarball) }, siblings, context));
  if (isFailure(result))
    throw new PlugproofError('unavailable', `The dependencies could not be resolved: ${result.reason}`);
  return result;
}
