import { posix } from 'node:path';
import type { NotChecked } from '@plugproof/core';
import { joinLabel } from '@plugproof/core/internal';
import type { PackageTarget } from './load.ts';

const MOST_NAMED = 3;
const REASON = 'no marketplace or manifest lists it; to check it, name it as a target';

/** What discovery left out, less what another argument names. Many that share a top folder are one entry. */
export function unlistedGaps(targets: readonly PackageTarget[]): NotChecked[] {
  const named = new Set(targets.map(({ folder }) => folder));
  const groups = new Map<string, string[]>();
  for (const { source, folder, candidate } of targets) {
    for (const path of candidate.unlisted ?? []) {
      const shown = joinLabel(folder, path);
      if (named.has(shown)) continue;
      const top = joinLabel(source.label, posix.join(candidate.dir, path).replace(/\/.*/s, ''));
      const group = groups.get(top) ?? [];
      groups.set(top, group);
      group.push(shown);
    }
  }
  return [...groups]
    .flatMap(([top, paths]) => (paths.length > MOST_NAMED ? `${paths.length} unlisted items in ${top}` : paths))
    .map((what) => ({ code: 'unlisted', what, reason: REASON }));
}
