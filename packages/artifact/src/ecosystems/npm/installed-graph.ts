import { dirname, join } from 'node:path';
import { isObject } from '@plugproof/core';
import type { InstalledPackage } from '../../types.ts';
import { installedDependencies } from './manifest.ts';

export interface DependencyEdge {
  readonly from: InstalledPackage;
  readonly to: InstalledPackage;
  readonly range: string;
}

/** Which installed package each one cannot do without, found as Node finds it. Optional dependencies are left out. */
export function requiredEdges(packages: readonly InstalledPackage[]): DependencyEdge[] {
  const byFolder = new Map(packages.map((each) => [each.folder, each]));
  const find = (name: string, folder: string): InstalledPackage | undefined =>
    byFolder.get(join(folder, 'node_modules', name)) ??
    (dirname(folder) === folder ? undefined : find(name, dirname(folder)));
  return packages.flatMap((from) => {
    const { optionalDependencies, peerDependenciesMeta } = from.locked;
    const isOptional = (name: string) => {
      const meta = isObject(peerDependenciesMeta) && peerDependenciesMeta[name];
      return (isObject(optionalDependencies) && name in optionalDependencies) || (isObject(meta) && meta.optional);
    };
    return installedDependencies(from.locked).flatMap(([name, range]) => {
      const to = !isOptional(name) && find(name, from.folder);
      return to ? { from, to, range } : [];
    });
  });
}

/** `start`, and all that is reached from it by going from the first of each pair to the second. */
export function reachable<T>(start: T, pairs: readonly (readonly [T, T])[]): Set<T> {
  const next = new Map<T, T[]>();
  for (const [from, to] of pairs) next.get(from)?.push(to) ?? next.set(from, [to]);
  const found = new Set([start]);
  for (const each of found) for (const other of next.get(each) ?? []) found.add(other);
  return found;
}
