import { closeSync, constants, lstatSync, openSync, type Stats } from 'node:fs';
import { sep } from 'node:path';
import { MAX_SCRATCH_FILES } from '../defaults.ts';
import { orUndefined } from '../errors.ts';
import { namesIn } from '../machine/paths.ts';

export interface ScratchFolder {
  /** Its path for the confined process. */
  readonly inside: string;
  /** Its path for us. */
  readonly outside: string;
  /** It is the caller's home, which may hold anything. It gets no decoys and is never walked. */
  readonly kept?: boolean;
}

/** The first two are where the decoys go. */
export type ScratchFolders = readonly [home: ScratchFolder, work: ScratchFolder, ...ScratchFolder[]];

const MAX_DEPTH = 40;

/**
 * Visits everything but folders, up to the cap on entries, and returns their number. A link that the process leaves
 * points into our file tree, so none is followed. On Linux that holds even if a folder is swapped for one meanwhile.
 */
export function walk(
  root: ScratchFolder,
  visit: (inside: string, stats: Stats) => void,
  skip: readonly string[] = [],
): number {
  let entries = 0;
  const enter = (outside: string, inside: string, depth: number) => {
    for (const name of namesIn(outside)) {
      if (entries >= MAX_SCRATCH_FILES) return;
      entries++;
      const [from, path] = [outside + sep + name, inside + (inside.startsWith('/') ? '/' : sep) + name];
      const stats = skip.includes(path) ? undefined : orUndefined(() => lstatSync(from));
      if (!stats) continue;
      if (!stats.isDirectory() || depth >= MAX_DEPTH) visit(path, stats);
      else if (process.platform !== 'linux') enter(from, path, depth + 1);
      else {
        const fd = orUndefined(() => openSync(from, constants.O_DIRECTORY | constants.O_NOFOLLOW));
        if (fd === undefined) continue;
        enter(`/proc/self/fd/${fd}`, path, depth + 1);
        closeSync(fd);
      }
    }
  };
  if (!root.kept) enter(root.outside, root.inside, 0);
  return entries;
}
