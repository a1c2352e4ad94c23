import { posix } from 'node:path';
import type { Source } from '@plugproof/artifact';
import { isLoadedByHosts } from '@plugproof/artifact/internal';
import type { NotChecked } from '@plugproof/core';
import { shipsFolder } from '@plugproof/manifest-schema/internal';
import { pathsWithin } from '../paths.ts';
import type { PackageTarget } from './load.ts';

const MOST_NAMED = 20;
const IGNORED = 'ignored, and there is no repository to say whether it ships';

/**
 * Without a repository, an ignore file may be all that keeps a file from us, while a host that is given the folder
 * loads it. Such a file keeps a plugin from passing. Build output and the like is only named.
 */
export function unscannedGaps(
  source: Source,
  targets: readonly PackageTarget[],
  written: readonly string[],
): NotChecked[] {
  if (!source.unscanned?.length) return [];
  const ours = pathsWithin(source.root, written);
  const paths = source.unscanned.filter((path) => !ours.includes(path));
  const isPlugin = targets.some((found) => found.source === source && found.candidate.formats.some(shipsFolder));
  const gaps = (group: readonly string[], reason: string, required?: boolean): NotChecked[] => {
    const names = group.slice(0, MOST_NAMED).map((path) => posix.join(source.label, path));
    if (group.length > MOST_NAMED) names.push(`${group.length - MOST_NAMED} more`);
    return names.map((what) => ({ code: 'unscanned-files', what, reason, required }));
  };
  const [loaded, others] = [paths.filter(isLoadedByHosts), paths.filter((path) => !isLoadedByHosts(path))];
  if (!isPlugin) return gaps(loaded, IGNORED);
  const hidden =
    'an ignore file hides it, yet a host would load it from this folder; remove it, or the line that ignores it';
  return [...gaps(loaded, hidden, true), ...gaps(others, IGNORED)];
}
