import type { Snapshot } from './snapshot.ts';

export const PIECE_BYTES = 2 ** 20;

/** A file's content, so that a large one is never in memory whole. Each piece is overwritten by the next. */
export function* piecesOf(files: Snapshot, path: string): Generator<Uint8Array> {
  if ((files.entry(path)?.size ?? 0) <= PIECE_BYTES) return yield files.read(path);
  const reuse = Buffer.allocUnsafeSlow(PIECE_BYTES);
  for (let start = 0; ; start += PIECE_BYTES) {
    const piece = files.read(path, { reuse, start });
    yield piece;
    // A snapshot that does not know `start` has given the whole file, which is longer.
    if (piece.length !== PIECE_BYTES) return;
  }
}

/** node:crypto takes several milliseconds to load, and a clean `check` hashes nothing. */
export const newHash = () => process.getBuiltinModule('node:crypto').createHash('sha256');

export function sha256OfFile(snapshot: Snapshot, path: string): string {
  const hash = newHash();
  for (const piece of piecesOf(snapshot, path)) hash.update(piece);
  return hash.digest('hex');
}
