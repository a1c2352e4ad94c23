/** The functions that a plain `check` never calls. Each loads its code on first use. */
import type { Snapshot } from '@plugproof/core';
import type {
  Advisory,
  ArtifactContext,
  GitChanges,
  GitState,
  InPlace,
  Launcher,
  PackageFiles,
  Staging,
} from './types.ts';

/** Installs a package in a fresh project, as its users would: no lockfile, production dependencies, scripts off. */
export const stagePackage = async (
  input: { readonly tarball: string } | PackageFiles,
  context: ArtifactContext,
): Promise<Staging> => (await import('./stage/package.ts')).stagePackage(input, context);

/** Installs what `npx` would fetch. */
export const stageLauncher = async (launcher: Launcher, context: ArtifactContext): Promise<Staging> =>
  (await import('./stage/package.ts')).stageLauncher(launcher, context);

/** Copies a plugin or bundle under a path with a space. `installDependencies` does what Claude Code does with a lockfile. */
export const stageCopy = async (
  files: Snapshot,
  options: { readonly installDependencies?: boolean },
  context: ArtifactContext,
): Promise<Staging> => (await import('./stage/copy.ts')).stageCopy(files, options, context);

/** Works out what must be mounted for code to run where it is. Throws `usage` for `/` or a home folder. */
export const stageInPlace = async (input: InPlace, context: ArtifactContext): Promise<Staging> =>
  (await import('./stage/in-place.ts')).stageInPlace(input, context);

/** A tarball that `npm publish` accepts. The same files give the same bytes, on one build of zlib. */
export const packTarball = async (files: Snapshot): Promise<Uint8Array> =>
  (await import('./archive/pack.ts')).packTarball(files);

/** Undefined outside a repository. Throws `unavailable` when git cannot say. */
export const gitState = async (dir: string, context: ArtifactContext): Promise<GitState | undefined> =>
  (await import('./git/state.ts')).gitState(dir, context);

/** What changed in a repository, committed or not, since it parted from `ref`. Throws `usage` for an unknown one. */
export const changesSince = async (dir: string, ref: string, context: ArtifactContext): Promise<GitChanges> =>
  (await import('./git/state.ts')).changesSince(dir, ref, context);

/** Asks the configured npm registry about a package and its production dependencies. Throws `unavailable`. */
export const lookUpAdvisories = async (
  files: Snapshot,
  context: ArtifactContext,
  { folder }: Pick<PackageFiles, 'folder'> = {},
): Promise<Advisory[]> => (await import('./npm/advisories.ts')).lookUpAdvisories({ files, folder }, context);
