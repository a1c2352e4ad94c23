import { posix } from 'node:path';
import type { NotChecked } from '@plugproof/core';
import type { Inspected } from '../inspect/inspect.ts';

export const notCompared = ({ found }: Inspected, reason: string): NotChecked => ({
  code: 'not-compared',
  what: 'changes',
  reason,
  target: found.path,
  area: 'changes',
});

export const firstRelease = (newer: Inspected, reason: string): NotChecked => ({
  ...notCompared(newer, `this is its first release: ${reason}`),
  code: 'first-release',
});

/** Where a package lies in its source. */
const placeOf = ({ found }: Inspected): string =>
  found.kind === 'package' ? posix.join(found.candidate.dir, found.candidate.file ?? '') : found.path;

/** The newer package whose settings an older one is read with, when all that is known of that is its path. */
export function counterpartOf(olderPath: string, newer: readonly Inspected[]): Inspected | undefined {
  const deepestFirst = newer.toSorted((a, b) => placeOf(b).length - placeOf(a).length);
  const samePlace = deepestFirst.find((each) => olderPath.endsWith(placeOf(each)));
  return samePlace ?? (newer.length === 1 ? newer[0] : newer.find((each) => placeOf(each) === '.'));
}

/** The older target of each newer one that has one. A package may have been moved or renamed. */
export function pairReleases(older: readonly Inspected[], newer: readonly Inspected[]): Map<Inspected, Inspected> {
  const keys: ((each: Inspected) => string)[] = [
    (each) => `${each.target.name}\n${placeOf(each)}`,
    ({ target }) => `${target.name}\n${target.formats}`,
    placeOf,
  ];
  const pairs = new Map<Inspected, Inspected>();
  const unpaired = new Set(older);
  for (const key of keys) {
    for (const each of newer.filter((one) => !pairs.has(one))) {
      const match = [...unpaired].find((old) => key(old) === key(each));
      if (match && unpaired.delete(match)) pairs.set(each, match);
    }
  }
  return pairs;
}
