import { existsSync, readdirSync, type Stats, statSync } from 'node:fs';
import { LIMITS, readBounded } from '@plugproof/core';
import { attempt, fillBuffer, withOpenFile } from '@plugproof/core/internal';
import type { DiskPath } from './names.ts';
import type { Leaf } from './tree.ts';

/** A regular file, which is not touched until something asks about it. */
export class DiskLeaf implements Leaf {
  readonly kind = 'file';
  private stats: Pick<Stats, 'size' | 'mode'> | undefined;

  /** `recorded` is the execute bit that git has on record, where it has one. */
  constructor(
    private readonly path: DiskPath,
    private readonly recorded?: boolean,
  ) {}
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
    return withOpenFile(this.path, label, (fd) => fillBuffer(fd, buffer, start));
  }
  private stat() {
    // A failure is reported when the file is read.
    this.stats ??= attempt(() => statSync(this.path)) ?? { size: 0, mode: 0 };
    return this.stats;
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
