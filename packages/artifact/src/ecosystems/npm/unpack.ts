import { createHash } from 'node:crypto';
import { closeSync, createReadStream, fchmodSync, openSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { LIMITS } from '@plugproof/core';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import { throwIfAborted } from '../../scratch.ts';
import { type Contents, type StoredFile, storedPath } from '../../store/files.ts';
import type { ArtifactContext } from '../../types.ts';

const DISK_BLOCK = 4096;

/**
 * Unpacks a tarball into an entry of the store, by the rules of npm's pacote.
 * It throws for anything unusual, which is then left to npm.
 */
export async function unpack(
  tarball: string,
  folder: string,
  context: ArtifactContext,
): Promise<{ readonly data: Contents; readonly bytes: number }> {
  const folders = new Set<string>();
  const files: StoredFile[] = [];
  const indexOf = new Map<string, number>();
  const ignoreFiles = new Set<string>();
  let bytes = 0;
  let open: number | undefined;

  const addFolder = (path: string): void => {
    if (path === '.' || folders.has(path)) return;
    addFolder(posix.dirname(path));
    folders.add(path);
    bytes += DISK_BLOCK;
  };
  const addFile = (entry: ReadEntry, path: string, mode: number): void => {
    // A later file replaces an earlier one of its name.
    const index = indexOf.get(path) ?? files.length;
    indexOf.set(path, index);
    addFolder(posix.dirname(path));
    const [fd, hash] = [openSync(storedPath(folder, index), 'w'), createHash('sha256')];
    open = fd;
    fchmodSync(fd, mode);
    entry.on('end', () => {
      open = undefined;
      closeSync(fd);
      files[index] = { path, mode, sha256: hash.digest('hex') };
    });
    entry.on('data', (piece) => {
      hash.update(piece);
      writeFileSync(fd, piece);
    });
  };
  const take = (entry: ReadEntry): void => {
    bytes += Math.ceil(entry.size / DISK_BLOCK) * DISK_BLOCK;
    if (bytes > LIMITS.archiveExpandedBytes || files.length > LIMITS.fileCount) throw new Error('it is too large');
    // npm takes no links, and only the folders that hold files.
    if (entry.type.endsWith('File')) {
      const [, ...parts] = entry.path.split('/');
      const path = posix.normalize(parts.join('/'));
      const isOdd = /^\/|\/\/|\/$|[\\:]/.test(entry.path) || parts.includes('..') || parts.length > LIMITS.nesting;
      if (isOdd || path === '.' || entry.type !== 'File') throw new Error(`${entry.path} is unusual`);
      // npm installs a .gitignore as .npmignore, unless it has met one of those there already.
      const isDropped = renamed(path) !== path && ignoreFiles.has(renamed(entry.path));
      if (posix.basename(path) === '.npmignore') ignoreFiles.add(entry.path);
      const isProgram = ((entry.mode ?? 0) & 0o100) !== 0;
      if (!isDropped) addFile(entry, renamed(path), isProgram ? 0o755 : 0o644);
    }
    entry.resume();
  };

  const parser = new Parser({ strict: true, onReadEntry: take });
  parser.on('error', (error: unknown) => {
    throw error;
  });
  try {
    for await (const piece of createReadStream(tarball)) {
      throwIfAborted(context);
      parser.write(piece);
    }
    parser.end();
    if (open !== undefined) throw new Error('the tarball is cut short');
  } finally {
    if (open !== undefined) closeSync(open);
  }
  return { data: { folders: [...folders], files }, bytes };
}

const renamed = (path: string): string => path.replace(/(^|\/)\.gitignore$/, '$1.npmignore');
