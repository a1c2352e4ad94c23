import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { PlugproofError, reasonOf } from '@plugproof/core';
import { type Bytes, malformed } from './bytes.ts';

type Sink = (piece: Uint8Array) => void;

const MAGIC_BYTES = 4;
/** The most that the `zstd` program takes unless it is told otherwise. */
const MAX_WINDOW_BYTES = 2 ** 27;
/** The decoder moves its whole window for each block, so tiny blocks in a large window could keep it busy for days. */
const MAX_MOVED_BYTES = 2 ** 39;

export function compressionOf(start: Uint8Array): 'gzip' | 'zstd' | undefined {
  const magic = Buffer.from(start.subarray(0, MAGIC_BYTES)).toString('hex');
  if (magic.startsWith('1f8b08')) return 'gzip';
  return /^(?:28b52ffd|5.2a4d18)$/.test(magic) ? 'zstd' : undefined;
}

/** Passes on what plain, gzip or zstd bytes hold. Like Docker, it goes by their start and not by their media type. */
export async function decompress(bytes: Bytes, sink: Sink, what: string): Promise<void> {
  const pieces = bytes[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  async function* whole() {
    yield start;
    yield* { [Symbol.asyncIterator]: () => pieces };
  }
  try {
    while (start.length < MAGIC_BYTES) {
      const next = await pieces.next();
      if (next.done) break;
      start = Buffer.concat([start, next.value]);
    }
    const pour = async (from: Bytes) => {
      for await (const piece of from) sink(piece);
    };
    const compression = compressionOf(start);
    if (compression === 'gzip') await pipeline(whole(), createGunzip({ chunkSize: 2 ** 18 }), pour);
    else if (compression === 'zstd') await fromZstd(whole(), sink, what);
    else await pour(whole());
  } catch (cause) {
    throw cause instanceof PlugproofError ? cause : malformed(`${what} is damaged (${reasonOf(cause)})`, cause);
  } finally {
    await pieces.return?.();
  }
}

/** Node has zstd of its own only from 22.15. */
async function fromZstd(bytes: Bytes, sink: Sink, what: string): Promise<void> {
  const { Decompress } = await import('fzstd');
  let moved = 0;
  const decoder = new Decompress((piece) => {
    const window = (decoder as unknown as { s?: { w?: Uint8Array } }).s?.w?.length ?? 0;
    moved += window;
    if (window > MAX_WINDOW_BYTES || moved > MAX_MOVED_BYTES)
      throw new PlugproofError('limit', `${what} has too large a zstd window`);
    sink(piece);
  });
  // The decoder recurses for each frame in a piece, and a layer may have a frame for each file.
  const step = 2 ** 14;
  for await (const piece of bytes)
    for (let at = 0; at < piece.length; at += step) decoder.push(piece.subarray(at, at + step));
  decoder.push(new Uint8Array(0), true);
}
