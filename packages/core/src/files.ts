import {
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  fsyncSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { PlugproofError, reasonOf } from './errors.ts';
import { temporaryName } from './temporary-files.ts';

export const tooLarge = (label: string, limit: number): PlugproofError =>
  new PlugproofError('limit', `${label}: larger than the limit of ${limit / 2 ** 20} MiB`);

/** Reads a regular file of bounded size. `label` is the name that the user knows it by. */
export function readBounded(path: string, limit: number, label = path): Buffer {
  let fd: number | undefined;
  try {
    // Without O_NONBLOCK, opening a FIFO waits for a writer.
    fd = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    const stats = fstatSync(fd);
    if (!stats.isFile()) {
      throw new PlugproofError(
        'unreadable',
        `${label}: ${stats.isDirectory() ? 'it is a folder' : 'not a regular file'}`,
      );
    }
    if (stats.size > limit) throw tooLarge(label, limit);
    // A file that reports no size may still have content, and only then must Node find its end.
    if (stats.size === 0) return readFileSync(fd);
    const bytes = Buffer.allocUnsafe(stats.size);
    let length = 0;
    for (let count = -1; count !== 0 && length < bytes.length; length += count) {
      count = readSync(fd, bytes, length, bytes.length - length, length);
    }
    return length < bytes.length ? bytes.subarray(0, length) : bytes;
  } catch (cause) {
    throw cause instanceof PlugproofError
      ? cause
      : new PlugproofError('unreadable', `${label}: ${reasonOf(cause)}`, { cause });
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** Reads a file into a buffer. Undefined when it does not fit or cannot be read; `readBounded` tells which. */
export function readInto(path: string, buffer: Uint8Array): Uint8Array | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    for (let length = 0; length < buffer.length; ) {
      const count = readSync(fd, buffer, length, buffer.length - length, length);
      if (count === 0) return buffer.subarray(0, length);
      length += count;
    }
    return undefined;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** Replaces a file whole or not at all. It keeps the file's mode, and a link keeps pointing at it. */
export function writeAtomic(path: string, data: string | Uint8Array, { label = path, mode = 0o666 } = {}): void {
  let temporary: string | undefined;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    // A device or pipe, such as /dev/stdout, must be written to, never replaced.
    if (existing && !existing.isFile()) {
      writeFileSync(path, data);
      return;
    }
    const real = existing ? realpathSync(path) : path;
    const name = temporaryName(real, 'tmp');
    const fd = openSync(name, 'wx', mode);
    temporary = name;
    try {
      if (existing) fchmodSync(fd, existing.mode);
      writeFileSync(fd, data);
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    renameSync(temporary, real);
  } catch (cause) {
    if (temporary) rmSync(temporary, { force: true });
    throw new PlugproofError('not-written', `${label}: ${reasonOf(cause)}`, { cause });
  }
}
