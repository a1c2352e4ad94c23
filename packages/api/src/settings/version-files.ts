import { join, relative, resolve } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import { isWithin, pathWithin, realPath } from '@plugproof/engine/internal';
import type { Config, Target } from '@plugproof/manifest-schema';
import { readVersions } from '@plugproof/metadata-sync';
import type { VersionFile } from '@plugproof/metadata-sync/internal';
import type { LoadedConfig } from './config.ts';
import { matchesPackage, packageEntry } from './packages.ts';

/** Gives each package of the tree at `root` its `versionFiles`. One at the top level is that of the package it lies in. */
export function versionFilesOf(config: LoadedConfig, root: string, all: readonly Target[]) {
  const { source, value } = config;
  if (!source) return undefined;
  const real = { ...config, source: { ...source, folder: realPath(source.folder) ?? source.folder } };
  const fault = (reason: string) => new PlugproofError('config', `${source.file}: versionFiles: ${reason}`);
  const fromRoot = (entries: Config['versionFiles'] = [], folder: string): VersionFile[] =>
    entries.flatMap((entry) => {
      const file = typeof entry === 'string' ? { path: entry } : entry;
      const place = resolve(folder, file.path.replaceAll('\\', '/'));
      const path = pathWithin(root, place);
      if (path !== undefined) return { ...file, path };
      // When one package is gated, the rest of its project is no part of the release.
      if (isWithin(source.folder, place)) return [];
      throw fault(`${file.path} is outside this project`);
    });
  const versioned = all.filter((target) => readVersions(target).places?.length);
  const ownerOf = ({ path }: VersionFile) => {
    const around = versioned.filter(({ dir }) => dir === '' || path.startsWith(`${dir}/`));
    const [owner] = versioned.length === 1 ? versioned : around.sort((a, b) => b.dir.length - a.dir.length);
    if (!owner) throw fault(`${path} lies in no package, so list it under "packages"`);
    return owner;
  };
  const shared = fromRoot(value.versionFiles, real.source.folder);
  return (target: Target): VersionFile[] => {
    const folder = join(root, target.dir);
    const own = fromRoot(packageEntry(real, folder)?.versionFiles, folder);
    return [...shared.filter((file) => ownerOf(file) === target), ...own];
  };
}

/** A glob with a slip in it would leave its files behind without a word. Only a tree that holds the whole project can tell. */
export function requireVersionFilesUsed(config: LoadedConfig, root: string, all: readonly Target[]): void {
  const { source, value } = config;
  const folder = source && pathWithin(root, source.folder);
  if (!source || folder === undefined) return;
  const folders = all.map(({ dir }) => resolve(source.folder, relative(`/${folder}`, `/${dir}`)));
  for (const [glob, { versionFiles }] of Object.entries(value.packages ?? {}))
    if (versionFiles && !folders.some((each) => matchesPackage(glob, each, config)))
      throw new PlugproofError('config', `${source.file}: "${glob}" under "packages" matches no package's folder`);
}
