import { isDeepStrictEqual } from 'node:util';
import type { JsonObject, Snapshot } from '@plugproof/core';
import { makeScratch } from '../../scratch.ts';
import { isFailure } from '../../stage/staging.ts';
import { hashFile } from '../../store/files.ts';
import type { ArtifactContext, Source } from '../../types.ts';
import { lockedPackages } from './lockfile.ts';
import { binsOf, bundledNames, INSTALLED_FIELDS, objectIn, stringEntries, textOrEmpty } from './manifest.ts';
import { resolveProject } from './project.ts';
import { parseRegistrySpec } from './spec.ts';
import { sha512Of } from './supply.ts';

type Resolution = Promise<JsonObject | undefined>;

/** The resolutions that were started while a release was being downloaded, by the files of that release. */
export const startedResolutions = new WeakMap<Snapshot, Resolution>();

/** The lockfile of a project that wants only this release. If there is none, the install of its tarball will say why. */
export async function resolveRelease(spec: string, context: ArtifactContext): Resolution {
  const wanted = parseRegistrySpec(spec);
  if (!wanted) return undefined;
  const scratch = makeScratch(context);
  const lockfile = await resolveProject(scratch.path, { [wanted.name]: wanted.range }, context).finally(scratch.remove);
  return isFailure(lockfile) ? undefined : lockfile;
}

export interface Release {
  /** The registry's notice. */
  readonly deprecated?: string;
  /** Present only if it gives the tree that the downloaded tarball would. */
  readonly lockfile?: JsonObject;
}

/** What the registry says of a release that was downloaded from it. */
export async function releaseOf({ tree, archive }: Source, context: ArtifactContext): Promise<Release> {
  const manifest = objectIn(tree, 'package.json') ?? {};
  const spec = `${textOrEmpty(manifest.name)}@${textOrEmpty(manifest.version)}`;
  const lockfile = await (startedResolutions.get(tree) ?? resolveRelease(spec, context));
  const own = lockedPackages(lockfile ?? {}).find(({ location }) => location === `node_modules/${manifest.name}`);
  if (!own || !archive || sha512Of(own) !== hashFile(archive, 'sha512').toString('hex')) return {};
  // A registry's document need not agree with the package.json that was inspected.
  const agrees =
    !own.entry.hasShrinkwrap && isDeepStrictEqual(shapeOf({ ...own.entry, name: own.name }), shapeOf(manifest));
  return { deprecated: textOrEmpty(own.entry.deprecated) || undefined, lockfile: agrees ? lockfile : undefined };
}

/** The parts of a manifest that decide its tree. */
const shapeOf = (manifest: JsonObject): unknown[] => [
  ...INSTALLED_FIELDS.map((field) => new Map(stringEntries(manifest[field]))),
  { ...(manifest.peerDependenciesMeta as object) },
  manifest.version,
  binsOf(manifest),
  bundledNames(manifest),
];
