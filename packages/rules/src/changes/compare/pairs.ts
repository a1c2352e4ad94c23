import type { Change, Changes } from '@plugproof/core';

export type Gap = Changes['notCompared'][number];

/** One part of a comparison: what changed, and what could not be told. */
export interface Compared {
  readonly items: readonly Change[];
  readonly gaps: readonly Gap[];
}

export const mergeCompared = (parts: readonly Partial<Compared>[]): Compared => ({
  items: parts.flatMap((part) => part.items ?? []),
  gaps: parts.flatMap((part) => part.gaps ?? []),
});

export interface Paired<T> {
  readonly both: readonly (readonly [T, T])[];
  readonly removed: readonly T[];
  readonly added: readonly T[];
}

/** Pairs the items of two lists by each key in turn. An item that lacks a key is left for the next key. */
export function pairUp<T>(
  before: readonly T[],
  after: readonly T[],
  ...keys: ((item: T) => string | undefined)[]
): Paired<T> {
  const both: [T, T][] = [];
  let [removed, added] = [before, after];
  for (const keyOf of keys) {
    const waiting = new Map<string | undefined, number[]>();
    for (const [index, item] of removed.entries()) {
      const key = keyOf(item);
      if (key !== undefined && !waiting.get(key)?.push(index)) waiting.set(key, [index]);
    }
    const taken = new Set<number>();
    added = added.filter((item) => {
      const index = waiting.get(keyOf(item))?.shift();
      if (index === undefined) return true;
      both.push([removed[index] as T, item]);
      taken.add(index);
      return false;
    });
    removed = removed.filter((_, index) => !taken.has(index));
  }
  return { both, removed, added };
}

/** For things that users call by name, such as tools. Removing one is a breaking change, and adding one is a feature. */
export const addedAndRemoved = <T>(
  subject: Change['subject'],
  { removed, added }: Paired<T>,
  nameOf: (item: T) => string,
): Change[] => [
  ...removed.map((item) => ({ subject, name: nameOf(item), kind: 'removed', needs: 'major' }) as const),
  ...added.map((item) => ({ subject, name: nameOf(item), kind: 'added', needs: 'minor' }) as const),
];
