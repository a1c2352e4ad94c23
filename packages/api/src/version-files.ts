import { join, resolve } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import { pathWithin, realPath } from '@plugproof/engine/internal';
import type { Config, Target } from '@plugproof/manifest-schema';
import { readVersions } from '@plugproof/metadata-sync';
import type { VersionFile } from '@plugproof/metadata-sync/internal';
import type { LoadedConfig } from './settings/config.ts';
import { packageEntry } from './settings/packages.ts';

/** Gives each package of the tree at `root` its `versionFiles`. One at the top level is that of the package it lies in. */
export function versionFilesOf(config: LoadedConfig, root: string, all: readonly Target[]) {
  const { source, value } = config;
  if (!source) return undefined;
  const real = { ...config, source: { ...source, folder: realPath(source.folder) ?? source.folder } };
  const fault = (reason: string) => new PlugproofError('config', `${source.file}: versionFiles: ${reason}`);
  const fromRoot = (entries: Config['versionFiles'] = [], folder: string): VersionFile[] =>
    entries.map((entry) => {
      const file = typeof entry === 'string' ? { path: entry } : entry;
      const path = pathWithin(root, resolve(folder, file.path));
      if (path === undefined) throw fault(`${file.path} is outside this project`);
      return { ...file, path };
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
