import { readInto } from '@plugproof/core/internal';
import { screenFile } from '@plugproof/rules/internal';

/** Files to scan ahead of a check, on another thread. It can be sent as a worker's data. */
export interface Screening {
  readonly root: string;
  /** From `root`, in the order in which they will be needed, joined by NUL. */
  readonly paths: string;
  /** In shared memory, one for each path: 0 until either thread takes the file, then `TAKEN` or a mark. */
  readonly marks: Uint8Array;
}

export const TAKEN = 255;

/** Below this, a thread takes longer to start than the scan does. */
export const WORTHWHILE_FILES = 1000;

/** The other thread's whole job. The check never waits for it, and scans whatever it has not marked as clean. */
export function screenFiles({ root, paths, marks }: Screening): void {
  const buffer = Buffer.allocUnsafeSlow(16 * 2 ** 20);
  for (const [index, path] of paths.split('\0').entries()) {
    if (Atomics.compareExchange(marks, index, 0, TAKEN) !== 0) continue;
    const bytes = readInto(`${root}/${path}`, buffer);
    Atomics.store(marks, index, (bytes && screenFile(path, bytes)) || TAKEN);
  }
}
