import type { Snapshot } from '@plugproof/core';
import { HOST_LIST } from '../../hosts/index.ts';
import type { Format } from '../../model.ts';
import { kindOf } from '../../paths.ts';
import type { ProjectLayout } from './layout.ts';

/** Whether the root of a tree has any of the files that a host reads there. */
export const usesLayout = (tree: Snapshot, { memory = [], instructions = [], judged = [] }: ProjectLayout): boolean =>
  [...memory, ...instructions, ...judged].some((path) => kindOf(tree, path));

export const hasAgentFiles = (tree: Snapshot): boolean =>
  HOST_LIST.some(({ project }) => project && usesLayout(tree, project));

/**
 * Whether a tree is a project and nothing else: it has agent files, and all that was `found` in it is more of them.
 * Beside a package, they set up its contributors and are no part of its release.
 */
export function isProject(
  tree: Snapshot,
  found: Iterable<readonly [dir: string, entry: { readonly formats: Iterable<Format> }]>,
): boolean {
  const isSetUp = (dir: string, format: Format) =>
    format === 'client-config' || (format === 'skill' && /(?:^|\/)\.\w+\//.test(dir));
  return (
    [...found].every(([dir, { formats }]) => [...formats].every((format) => isSetUp(dir, format))) &&
    hasAgentFiles(tree)
  );
}
