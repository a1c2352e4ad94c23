import { createHash } from 'node:crypto';
import { constants, copyFileSync, linkSync, lstatSync, mkdirSync, readdirSync, readSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, withOpenFile } from '@plugproof/core/internal';
import type { Entry } from './store.ts';

export interface StoredFile {
  readonly path: string;
  /** 0o644 or 0o755, which is what a staged file must have, so that nothing has to change it later. */
  readonly mode: number;
  readonly sha256: string;
}

/** The data of an entry that holds a package. Parents come before their subfolders. */
export interface Contents {
  readonly folders: readonly string[];
  readonly files: readonly StoredFile[];
}

/** An entry keeps its files side by side, each named by its place in the list. */
export const storedPath = (folder: string, index: number): string => `${folder}/${index}`;

let buffer: Buffer | undefined;

export function hashFile(path: string, algorithm: string): Buffer {
  buffer ??= Buffer.allocUnsafe(2 ** 20);
  const [piece, hash] = [buffer, createHash(algorithm)];
  withOpenFile(path, path, (fd) => {
    for (let size = readSync(fd, piece); size > 0; size = readSync(fd, piece)) hash.update(piece.subarray(0, size));
  });
  return hash.digest();
}

/** Whether every file still has the bytes and the mode that it was stored with. */
export const isIntact = ({ folder, data }: Entry<Contents>): boolean =>
  data.files.every(({ mode, sha256 }, index) => {
    const path = storedPath(folder, index);
    return attempt(
      () => lstatSync(path).mode === (constants.S_IFREG | mode) && hashFile(path, 'sha256').toString('hex') === sha256,
    );
  });

/** Puts an entry's files in a folder, and says whether it could. Those that `mayShare` allows are hard links, and the rest are copies. */
export function placeFiles(
  { folder, data }: Entry<Contents>,
  to: string,
  mayShare: (path: string) => boolean,
): boolean {
  let canLink = true;
  try {
    for (const path of ['', ...data.folders]) mkdirSync(join(to, path), { recursive: true });
    for (const [index, { path }] of data.files.entries()) {
      const [from, at] = [storedPath(folder, index), `${to}/${path}`];
      const shares = canLink && mayShare(path);
      // A link cannot cross file systems, and some have no links at all.
      if (shares) canLink = attempt(() => linkSync(from, at) ?? true) === true;
      if (!shares || !canLink) copyFileSync(from, at, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    }
    return true;
  } catch {
    return false;
  }
}

/** Replaces each hard link below a folder with a copy. `spare` is a free path on the same file system. */
export function unshare(folder: string, spare: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) unshare(path, spare);
    if (!entry.isFile() || lstatSync(path).nlink === 1) continue;
    copyFileSync(path, spare, constants.COPYFILE_FICLONE);
    renameSync(spare, path);
  }
}
