import { isObject } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import minVersion from 'semver/ranges/min-version.js';
import type { Staged } from '../../types.ts';
import type { InstalledRelease } from '../ecosystem.ts';
import { type DependencyEdge, reachable, requiredEdges } from './installed-graph.ts';
import { textOrEmpty } from './manifest.ts';

/** What the lockfile says of each installed package. */
export function releasesOf({ root, packages = [] }: Staged): InstalledRelease[] {
  const own = packages.find(({ folder }) => folder === root);
  const edges = requiredEdges(packages).filter(leavesNoChoice);
  const unavoidable =
    own &&
    reachable(
      own,
      edges.map(({ from, to }) => [from, to] as const),
    );
  return packages.map((each) => {
    const { engines, deprecated } = each.locked;
    return {
      name: each.name,
      version: each.version,
      own: each === own,
      optional: !unavoidable?.has(each),
      deprecated: textOrEmpty(deprecated) || undefined,
      node: (isObject(engines) && textOrEmpty(engines.node)) || undefined,
    };
  });
}

/** On an older Node, npm takes an older release that fits it, if the range has one. `engines` changes with the major version. */
function leavesNoChoice({ to, range }: DependencyEdge): boolean {
  const lowest = attempt(() => minVersion(range.replace(/^npm:@?[^@]+@/, '')));
  return Boolean(lowest && to.version?.startsWith(lowest.major > 0 ? `${lowest.major}.` : `0.${lowest.minor}.`));
}
