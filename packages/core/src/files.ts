import {
  closeSync,
  fchmodSync,
  fstatSync,
  fsyncSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { PlugproofError, reasonOf } from './errors.ts';
import { fillBuffer, withOpenFile } from './open-file.ts';
import { temporaryName } from './temporary-files.ts';

export const tooLarge = (label: string, limit: number): PlugproofError =>
  new PlugproofError('limit', `${label}: larger than the limit of ${limit / 2 ** 20} MiB`);

/** Reads a regular file of bounded size. `label` is the name that the user knows it by. */
export function readBounded(path: string, limit: number, label = path): Buffer {
  return withOpenFile(path, label, (fd) => {
    const stats = fstatSync(fd);
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'it is a folder' : 'not a regular file');
    if (stats.size > limit) throw tooLarge(label, limit);
    // A file that reports no size may still have content, and only then must Node find its end.
    return stats.size === 0 ? readFileSync(fd) : fillBuffer(fd, Buffer.allocUnsafe(stats.size));
  });
}

/** Reads a file into a buffer. Undefined when it does not fit or cannot be read; `readBounded` tells which. */
export function readInto(path: string, buffer: Uint8Array): Uint8Array | undefined {
  try {
    const bytes = withOpenFile(path, path, (fd) => fillBuffer(fd, buffer));
    return bytes.length < buffer.length ? bytes : undefined;
  } catch {
    return undefined;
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
