import { plural } from '@plugproof/core/internal';
import { someOf } from '../compatibility/words.ts';
import type { Hit } from '../rule.ts';

/**
 * A mistake that is repeated is one finding: the first of the gravest, which says where the others are. Hits are alike
 * when they have one `key`, or with none, one file.
 */
export function foldAlike(hits: readonly Hit[]): Hit[] {
  const groups = new Map<string | undefined, Hit[]>();
  for (const hit of hits) {
    const key = hit.key ?? hit.at?.file;
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(hit);
  }
  return [...groups.values()].flatMap((group) => {
    const first = group.find(({ severity }) => severity === 'error') ?? group[0];
    const others = group.filter((hit) => hit !== first);
    const files = someOf([...new Set(others.map(({ at }) => at?.file ?? ''))]);
    const detail = others.length > 0 ? [`the same in ${plural(others.length, 'more place')}: ${files}`] : undefined;
    return first ? [{ ...first, key: first.key ?? '', detail }] : [];
  });
}
