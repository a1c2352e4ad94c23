import { closeSync, constants, openSync, type PathLike, readSync } from 'node:fs';
import { PlugproofError, reasonOf } from './errors.ts';

/** Opens a file for as long as `read` takes. A failure is `unreadable`, and names the file by its `label`. */
export function withOpenFile<T>(path: PathLike, label: string, read: (fd: number) => T): T {
  let fd: number | undefined;
  try {
    // Without O_NONBLOCK, opening a FIFO waits for a writer.
    fd = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    return read(fd);
  } catch (cause) {
    if (cause instanceof PlugproofError) throw cause;
    throw new PlugproofError('unreadable', `${label}: ${reasonOf(cause)}`, { cause });
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** Reads from an offset until the buffer is full or the file ends, and returns the part that was filled. */
export function fillBuffer<T extends Uint8Array>(fd: number, buffer: T, start = 0): T {
  let length = 0;
  for (let count = -1; count !== 0 && length < buffer.length; length += count) {
    count = readSync(fd, buffer, length, buffer.length - length, start + length);
  }
  return buffer.subarray(0, length) as T;
}
