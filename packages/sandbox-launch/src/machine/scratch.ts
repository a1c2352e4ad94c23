import type { LaunchAttempt } from '../backends/backend.ts';
import { MAX_SCRATCH_FILES } from '../defaults.ts';
import { type ScratchFolder, type ScratchFolders, walk } from '../observe/walk.ts';
import type { Scratch } from '../types.ts';
import type { TempFolder } from './temp-folder.ts';

/** Scratch folders on the caller's disk, for backends whose own file tree we cannot look into. */
export function diskScratch(temp: TempFolder, { home }: LaunchAttempt): Scratch {
  return { home: home ?? temp.folder('home'), tmp: temp.folder('tmp'), work: temp.folder('work') };
}

export const scratchFolders = (inside: Scratch, outside: Scratch, { home }: LaunchAttempt): ScratchFolders => [
  { inside: inside.home, outside: outside.home, kept: home !== undefined },
  { inside: inside.work, outside: outside.work },
  { inside: inside.tmp, outside: outside.tmp },
];

/** No kernel caps a plain folder, so we measure it. */
export function sampleDiskScratch(folders: readonly ScratchFolder[], { limits, limitLog }: LaunchAttempt): void {
  for (const folder of folders) {
    let bytes = 0;
    const entries = walk(folder, (_, stats) => {
      bytes += stats.size;
    });
    if (entries >= MAX_SCRATCH_FILES || bytes >= limits.scratchBytes) limitLog.exceeded('scratch');
  }
}
