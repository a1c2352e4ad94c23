import { closeSync, constants, existsSync, openSync, readdirSync, readSync, type Stats, statSync } from 'node:fs';
import { LIMITS, PlugproofError, readBounded, reasonOf } from '@plugproof/core';
import { throwIfOutOfDescriptors } from '@plugproof/core/internal';
import type { DiskPath } from './names.ts';
import type { Leaf } from './tree.ts';

/** A regular file, which is not touched until something asks about it. */
export class DiskLeaf implements Leaf {
  readonly kind = 'file';
  private readonly path: DiskPath;
  private readonly recorded: boolean | undefined;
  private stats: Pick<Stats, 'size' | 'mode'> | undefined;

  /** `executable` is the bit that git has on record, where it has one. */
  constructor(path: DiskPath, executable?: boolean) {
    this.path = path;
    this.recorded = executable;
  }
  get size(): number {
    return this.stat().size;
  }
  get executable(): boolean {
    return this.recorded ?? (this.stat().mode & 0o100) !== 0;
  }
  read(label: string): Uint8Array {
    // `readBounded` hands the path to node:fs as it is, so bytes do as well as a string.
    return readBounded(this.path as string, LIMITS.fileBytes, label);
  }
  readPiece(buffer: Uint8Array, start: number, label: string): Uint8Array {
    let fd: number | undefined;
    try {
      // Without O_NONBLOCK, opening a FIFO that has taken the file's place would wait for a writer.
      fd = openSync(this.path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
      let length = 0;
      for (let count = -1; count !== 0 && length < buffer.length; length += count) {
        count = readSync(fd, buffer, length, buffer.length - length, start + length);
      }
      return buffer.subarray(0, length);
    } catch (cause) {
      throw new PlugproofError('unreadable', `${label}: ${reasonOf(cause)}`, { cause });
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }
  private stat() {
    // A failure is reported when the file is read.
    this.stats ??= attempt(() => statSync(this.path)) ?? { size: 0, mode: 0 };
    return this.stats;
  }
}

/** The result of a look at the disk, or undefined when the file is absent, unreadable or malformed. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    throwIfOutOfDescriptors(error);
    return undefined;
  }
}

/** Asks by listing each folder, because macOS and Windows would also answer to another letter case. */
export const existsBelow =
  (root: string) =>
  (path: string): boolean => {
    // Most questions are about paths that are not there. A link that names nothing counts as absent.
    if (!existsSync(`${root}/${path}`)) return false;
    let here = root;
    for (const name of path.split('/')) {
      if (name === '' || name === '.') continue;
      if (!attempt(() => readdirSync(here))?.includes(name)) return false;
      here += `/${name}`;
    }
    return true;
  };

/** The text of a small file that may be absent or of the wrong kind. */
export const readOptional = (path: string): string | undefined =>
  attempt(() =>
    statSync(path, { throwIfNoEntry: false }) ? readBounded(path, LIMITS.documentBytes).toString() : undefined,
  );
