import { appendFileSync, createReadStream, realpathSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { LIMITS, PlugproofError, reasonOf } from '@plugproof/core';
import { attempt, fillBuffer, tooLarge, withOpenFile } from '@plugproof/core/internal';
import { Header } from 'tar/header';
import { isInside } from '../../paths.ts';
import { makeScratch, throwIfAborted, writing } from '../../scratch.ts';
import type { ArtifactContext } from '../../types.ts';
import { type Bytes, malformed } from './bytes.ts';
import { compressionOf, decompress } from './decompress.ts';

/** A run of bytes in a file. */
export interface Span {
  readonly file: string;
  readonly start: number;
  readonly size: number;
}

/** The regular files of a folder or of a tar archive. */
export interface LocalFiles {
  find(name: string): Span | undefined;
  close(): void;
}

const BLOCK = 512;

export async function* bytesOf({ file, start, size }: Span): Bytes {
  try {
    if (size > 0) yield* createReadStream(file, { start, end: start + size - 1, highWaterMark: 2 ** 20 });
  } catch (cause) {
    throw new PlugproofError('unreadable', reasonOf(cause), { cause });
  }
}

export async function openLocalFiles(path: string, io: ArtifactContext): Promise<LocalFiles> {
  const stats = attempt(() => statSync(path));
  if (stats?.isDirectory()) return { find: (name) => inFolder(realpathSync(path), name), close() {} };
  if (!stats?.isFile()) throw new PlugproofError('no-target', 'no such file or folder');
  const start = withOpenFile(path, 'the archive', (fd) => fillBuffer(fd, Buffer.alloc(BLOCK)));
  if (!compressionOf(start)) return { find: indexTar(path), close() {} };
  const scratch = makeScratch(io);
  try {
    const plain = join(scratch.path, 'image.tar');
    let length = 0;
    const append = (piece: Uint8Array) => {
      throwIfAborted(io);
      length += piece.length;
      if (length > LIMITS.imageExpandedBytes) throw tooLarge('the unpacked archive', LIMITS.imageExpandedBytes);
      writing(scratch.path, () => appendFileSync(plain, piece, { mode: 0o600 }));
    };
    append(new Uint8Array(0));
    await decompress(bytesOf({ file: path, start: 0, size: stats.size }), append, 'the archive');
    return { find: indexTar(plain), close: scratch.remove };
  } catch (error) {
    scratch.remove();
    throw error;
  }
}

function inFolder(root: string, name: string): Span | undefined {
  const file = attempt(() => realpathSync(join(root, name)));
  const stats = file !== undefined && isInside(root, file) ? statSync(file) : undefined;
  return file !== undefined && stats?.isFile() ? { file, start: 0, size: stats.size } : undefined;
}

/** Reads the headers alone, so that a layer can be read where it lies. */
function indexTar(file: string): LocalFiles['find'] {
  const members = new Map<string, Span | { readonly link: string }>();
  const keyOf = (name: string) => posix.join('/', name);
  const length = statSync(file).size;
  withOpenFile(file, 'the archive', (fd) => {
    for (let at = 0, count = 0; at < length; count++) {
      const header = attempt(() => new Header(fillBuffer(fd, Buffer.alloc(BLOCK), at)));
      if (header?.nullBlock) return;
      if (!header?.cksumValid) throw malformed(at === 0 ? 'it is not a tar archive' : 'the archive is damaged');
      if (count > LIMITS.fileCount) throw new PlugproofError('limit', `it has more than ${LIMITS.fileCount} entries`);
      const { path = '', linkpath = '', size = 0, type } = header;
      if (at + BLOCK + size > length) throw malformed('the archive is cut short');
      if (type === 'File') members.set(keyOf(path), { file, start: at + BLOCK, size });
      // A layer that occurs twice is saved once.
      if (type === 'SymbolicLink') members.set(keyOf(path), { link: posix.join(keyOf(path), '..', linkpath) });
      if (type === 'Link') members.set(keyOf(path), { link: keyOf(linkpath) });
      at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
    }
  });
  return (name) => {
    const named = members.get(keyOf(name));
    const member = named && 'link' in named ? members.get(named.link) : named;
    return member && 'file' in member ? member : undefined;
  };
}
