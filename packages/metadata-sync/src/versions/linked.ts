import { posix } from 'node:path';
import type { Target } from '@plugproof/manifest-schema';
import { releasable, releaseToolsIn, toolFolderOf } from '../release-tools/all.ts';
import { launcherSites } from './launchers.ts';
import { packagesOf } from './packages.ts';
import { readVersions } from './read.ts';
import { sameVersion, type VersionSite } from './site.ts';

/** The launchers of `target` that pin a package in the folder of `pinned`. */
export const pinsOf = (target: Target, pinned: Target): VersionSite[] =>
  packagesOf(pinned).flatMap((one) => launcherSites(target, one));

/**
 * `chosen`, and the packages that are released with them: those that a release tool links, and those at the same
 * version that have the same name or pin each other.
 */
export function withLinked(chosen: readonly Target[], all: readonly Target[]): Target[] {
  const tools = chosen[0] ? releaseToolsIn(toolFolderOf(chosen[0].tree)) : [];
  const areLinked = (one: Target, other: Target) => {
    const [a, b] = [readVersions(one), readVersions(other)];
    if (!a.source || !b.source) return false;
    if (tools.some(({ links }) => links?.(releasable(one), releasable(other)))) return true;
    if (!sameVersion(a.source.version, b.source.version)) return false;
    return (
      a.names.some((name) => name && b.names.includes(name)) ||
      pinsOf(one, other).length + pinsOf(other, one).length > 0
    );
  };
  const group = new Set(chosen);
  // A set's loop also visits what is added on the way.
  for (const one of group) for (const other of all) if (!group.has(other) && areLinked(one, other)) group.add(other);
  return [...group];
}

/** The pins of a moved package's last release in plugins that have versions of their own. */
export function pinsLeftBehind(moved: readonly Target[], all: readonly Target[], to: string) {
  const action = 'this plugin has a version of its own, so move the pin when you release it';
  return all
    .filter((target) => !moved.includes(target))
    .flatMap((target) =>
      moved.flatMap((one) =>
        pinsOf(target, one)
          .filter(({ version }) => version !== to && version === readVersions(one).source?.version)
          .map(({ at, version }) => ({ file: posix.join(target.dir, at.file), from: version, to, action })),
      ),
    );
}
