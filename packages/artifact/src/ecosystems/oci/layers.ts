import { createHash } from 'node:crypto';
import { closeSync, fchmodSync, openSync, writeFileSync } from 'node:fs';
import { LIMITS, PlugproofError } from '@plugproof/core';
import { tooLarge } from '@plugproof/core/internal';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import { throwIfAborted, writing } from '../../scratch.ts';
import { storedPath } from '../../store/files.ts';
import type { ArtifactContext } from '../../types.ts';
import { checked, digestCheck, malformed } from './bytes.ts';
import { compressionOf, decompress } from './decompress.ts';
import type { Layer } from './manifest.ts';
import type { Origin } from './origin.ts';
import { type Content, ImageTree } from './tree.ts';

/** Linux takes no longer path, and so no longer link. */
const MAX_PATH_LENGTH = 4095;

/** Every file is readable, and nothing is setuid. */
export const unpackedMode = (mode: number): number => (mode & 0o111 ? 0o755 : 0o644);

export interface LayerReader {
  write(piece: Uint8Array): void;
  end(): void;
}

/** Gives each layer, uncompressed, to a reader. It throws unless each has its digest, its size and its diff_id. */
export async function readLayers(
  origin: Origin,
  layers: readonly Layer[],
  io: ArtifactContext,
  readerFor?: (what: string) => LayerReader,
): Promise<void> {
  let length = 0;
  for (const [index, layer] of layers.entries()) {
    const what = `layer ${index + 1}`;
    const reader = readerFor?.(what);
    const content = digestCheck(layer.diffId, `the content of ${what}`);
    const take = (piece: Uint8Array) => {
      throwIfAborted(io);
      length += piece.length;
      if (length > LIMITS.imageExpandedBytes) throw expandsTooFar();
      content.update(piece);
      reader?.write(piece);
    };
    await decompress(checked(origin.blob(layer.id), layer, what), take, what);
    content.end();
    reader?.end();
  }
}

const expandsTooFar = () => tooLarge('its unpacked layers', LIMITS.imageExpandedBytes);

/** Applies layers to a tree. The files' contents go side by side into one folder, each under a number. */
export class Unpacker {
  readonly tree = new ImageTree();
  readonly #folder: string;
  #files = 0;
  #open?: number;

  constructor(folder: string) {
    this.#folder = folder;
  }

  nextLayer(what: string): LayerReader {
    this.tree.nextLayer();
    const parser = new Parser({ strict: true, brotli: false, onReadEntry: (entry) => this.#apply(entry) });
    const failures: unknown[] = [];
    let [length, hasEnded] = [0, false];
    parser.on('error', (error: Error) =>
      failures.push(malformed(`${what} is no valid tar archive (${error.message})`)),
    );
    parser.on('ignoredEntry', ({ path, type }: ReadEntry) =>
      failures.push(
        new PlugproofError('unavailable', `${path} is an entry of a kind that plugproof cannot unpack (${type})`),
      ),
    );
    parser.on('eof', () => {
      hasEnded = true;
    });
    let start = Buffer.alloc(0);
    const step = (work: () => void) => {
      work();
      if (failures.length > 0) throw failures[0];
    };
    return {
      write(piece) {
        if (length < 4) start = Buffer.concat([start, piece.subarray(0, 4)]);
        // The parser would undo a second compression by itself, out of reach of the limit.
        if (compressionOf(start)) throw malformed(`${what} is compressed twice`);
        length += piece.length;
        if (!hasEnded) step(() => parser.write(Buffer.from(piece.buffer, piece.byteOffset, piece.length)));
      },
      // Builders write an empty layer as no bytes, or as the end mark alone.
      end: () => step(() => length > 0 && !hasEnded && parser.end()),
    };
  }

  /** Closes the file that a failure left open. */
  close(): void {
    if (this.#open !== undefined) closeSync(this.#open);
    this.#open = undefined;
  }

  #apply(entry: ReadEntry): void {
    const { path, type, size, linkpath = '', mode = 0, uid = 0, gid = 0 } = entry;
    if (Math.max(path.length, linkpath.length) > MAX_PATH_LENGTH)
      throw malformed(`the path of ${path.slice(0, 100)} is too long`);
    if (size > LIMITS.imageExpandedBytes) throw expandsTooFar();
    if (this.tree.whiteOut(path)) entry.resume();
    else if (['Directory', 'SymbolicLink', 'Link'].includes(type)) {
      if (type === 'Directory') this.tree.addFolder(path, { mode, uid, gid });
      else if (type === 'Link') this.tree.addHardLink(path, linkpath);
      else this.tree.addLeaf(path, { link: linkpath });
      entry.resume();
    } else {
      // A device or a pipe has no content, and so becomes an empty file.
      const content = {
        number: this.#files++,
        size,
        mode,
        uid,
        gid,
        mtime: Number(entry.mtime) / 1000 || 0,
        sha256: '',
      };
      this.tree.addLeaf(path, { content });
      this.#write(entry, content);
    }
  }

  #write(entry: ReadEntry, content: Content): void {
    const folder = this.#folder;
    const fd = writing(folder, () => openSync(storedPath(folder, content.number), 'wx'));
    this.#open = fd;
    writing(folder, () => fchmodSync(fd, unpackedMode(content.mode)));
    const hash = createHash('sha256');
    entry.on('end', () => {
      content.sha256 = hash.digest('hex');
      this.close();
    });
    entry.on('data', (piece: Buffer) => {
      hash.update(piece);
      writing(folder, () => writeFileSync(fd, piece));
    });
    entry.resume();
  }
}
