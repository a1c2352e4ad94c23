import { join } from 'node:path';
import { compareText, isObject, type JsonObject } from '@plugproof/core';
import type { LockedCode } from '@plugproof/core/internal';
import type { CodeLock, StagingFailure } from '../../types.ts';
import type { LockedPlace } from '../ecosystem.ts';
import { lockedPackages, withoutAddresses } from './lockfile.ts';
import { textOrEmpty } from './manifest.ts';
import { addTarball } from './project.ts';
import { writeProject } from './run.ts';
import { ownTarball, sha512Of } from './supply.ts';

/** `published` says that the package `name` is the registry's, although it was installed from its tarball. */
export function lockTree(
  project: string,
  name: string,
  lockfile: JsonObject,
  published: boolean,
): CodeLock | StagingFailure {
  const bare: JsonObject = JSON.parse(withoutAddresses(lockfile));
  const root = isObject(bare.packages) && bare.packages[''];
  const direct = Object.keys((isObject(root) && root.dependencies) || {}).map((each) => `node_modules/${each}`);
  const packages: Record<string, JsonObject> = {};
  const archives: Record<string, string> = {};
  for (const locked of lockedPackages(bare).sort((a, b) => compareText(a.location, b.location))) {
    // These say nothing of what is installed, and the registry may change its notice at any time.
    const { license: _, funding: __, deprecated: ___, resolved, ...entry } = locked.entry;
    if (!entry.integrity && !entry.inBundle && !entry.link)
      return { status: 'unsupported', reason: `the registry gives no digest for ${locked.name}` };
    const isPublished = published && locked.location === `node_modules/${name}`;
    const tarball = isPublished ? undefined : ownTarball(locked);
    if (tarball) archives[sha512Of(locked) ?? ''] = join(project, tarball);
    packages[locked.location] = {
      ...entry,
      ...(!isPublished && resolved !== undefined && { resolved }),
      ...(direct.includes(locked.location) && { direct: true }),
    };
  }
  return { code: { ecosystem: 'npm', name, packages }, archives };
}

/** Makes the place a project that wants exactly what is locked, and gives its lockfile. */
export function unlockTree(code: LockedCode, { folder, archive }: LockedPlace): JsonObject {
  const dependencies: Record<string, string> = {};
  const packages: Record<string, JsonObject> = { '': { dependencies } };
  for (const locked of lockedPackages({ packages: code.packages })) {
    const { direct, ...entry } = locked.entry;
    const tarball = ownTarball(locked)?.slice('tarballs/'.length, -'.tgz'.length);
    const specifier = tarball && addTarball(folder, tarball, archive(sha512Of(locked) ?? '', locked.name));
    if (direct) dependencies[locked.name] = specifier ?? textOrEmpty(entry.version);
    packages[locked.location] = entry;
  }
  writeProject(folder, JSON.stringify({ private: true, dependencies }));
  return { lockfileVersion: 3, packages };
}
