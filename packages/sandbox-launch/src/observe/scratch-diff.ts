import type { Stats } from 'node:fs';
import { MAX_SCRATCH_FILES } from '../defaults.ts';
import { type ScratchFolder, walk } from './walk.ts';

type FileChange = [path: string, outcome: 'written' | 'deleted', action?: 'chmod'];

/** The times that we set on decoys come back rounded, so they are compared loosely. */
const isSame = (a: Stats, b: Stats) => a.ino === b.ino && a.size === b.size && Math.abs(a.mtimeMs - b.mtimeMs) < 0.01;

/** What changed in the scratch folders from one look to the next. */
export class ScratchDiff {
  truncated = false;
  readonly #folders: readonly ScratchFolder[];
  readonly #mounts: readonly string[];
  #before: Map<string, Stats>;

  constructor(folders: readonly ScratchFolder[], mounts: readonly string[]) {
    this.#folders = folders;
    this.#mounts = mounts;
    this.#before = this.#look();
  }

  changes(): FileChange[] {
    const [before, now] = [this.#before, this.#look()];
    this.#before = now;
    const changes: FileChange[] = [];
    for (const [path, stats] of now) {
      const earlier = before.get(path);
      if (!earlier || !isSame(earlier, stats)) changes.push([path, 'written']);
      else if (earlier.mode !== stats.mode) changes.push([path, 'written', 'chmod']);
    }
    // Past the cap, a file that is not listed may still be there.
    if (!this.truncated) for (const path of before.keys()) if (!now.has(path)) changes.push([path, 'deleted']);
    return changes;
  }

  #look(): Map<string, Stats> {
    const files = new Map<string, Stats>();
    for (const folder of this.#folders) {
      const entries = walk(folder, (path, stats) => files.set(path, stats), this.#mounts);
      if (entries >= MAX_SCRATCH_FILES) this.truncated = true;
    }
    return files;
  }
}
