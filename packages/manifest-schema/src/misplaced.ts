import type { Snapshot } from '@plugproof/core';
import { expectPath, kindOf, realSpelling } from './paths.ts';
import type { Problems } from './problems.ts';

/** Whether a part is at its default place. When it is not, says so if it is plain that one was meant to be. */
export function hasDefault(log: Problems, files: Snapshot, path: string, manifestFolder: string): boolean {
  if (kindOf(files, path)) return true;
  const misplaced = `${manifestFolder}/${path}`;
  const real = realSpelling(files, path);
  if (kindOf(files, misplaced)) {
    const file = files.files.find((entry) => entry.path.startsWith(misplaced))?.path ?? misplaced;
    log.add(
      'skip',
      'misplaced-file',
      { file },
      `"${misplaced}" is not loaded from there`,
      `Move it to "${path}" in the plugin's own folder.`,
    );
  } else if (real !== undefined) expectPath(log, files, path, { file: real }, 'skip');
  return false;
}
