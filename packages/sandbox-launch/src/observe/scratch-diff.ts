import type { Stats } from 'node:fs';
import { type ScratchFolder, walk } from './walk.ts';

const MAX_ENTRIES = 5000;

/** Times that we set ourselves, on decoys, come back rounded. */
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

  changes(): [string, 'written' | 'deleted'][] {
    const [before, now] = [this.#before, this.#look()];
    this.#before = now;
    const changes: [string, 'written' | 'deleted'][] = [];
    for (const [path, stats] of now) {
      const earlier = before.get(path);
      if (!earlier || !isSame(earlier, stats)) changes.push([path, 'written']);
    }
    // Past the cap, a file that is not listed may still be there.
    if (!this.truncated) for (const path of before.keys()) if (!now.has(path)) changes.push([path, 'deleted']);
    return changes;
  }

  #look(): Map<string, Stats> {
    const files = new Map<string, Stats>();
    for (const folder of this.#folders) {
      const entries = walk(folder, MAX_ENTRIES, (path, stats) => files.set(path, stats), this.#mounts);
      if (entries >= MAX_ENTRIES) this.truncated = true;
    }
    return files;
  }
}
