import { LIMITS, PlugproofError, type Snapshot } from '@plugproof/core';
import { piecesOf } from '@plugproof/core/internal';
import { tooLarge } from '../../sources/archive/entries.ts';
import { binsOf, objectIn } from './manifest.ts';

const BLOCK = 512;
/** The date that npm gives every file. */
const MODIFIED_MS = Date.UTC(1985, 9, 26, 8, 15);
const GZIP_SYSTEM_BYTE = 9;

/** A tarball that `npm publish` accepts. The same files give the same bytes, on one build of zlib. */
export async function packTarball(files: Snapshot): Promise<Uint8Array> {
  if (files.files.reduce((sum, { size }) => sum + size, 0) > LIMITS.archiveExpandedBytes) {
    throw tooLarge('The package is larger than', LIMITS.archiveExpandedBytes);
  }
  const tarball = await process
    .getBuiltinModule('node:stream/promises')
    .pipeline(
      tarBlocks(files),
      process.getBuiltinModule('node:zlib').createGzip(),
      process.getBuiltinModule('node:stream/consumers').buffer,
    );
  // "Unknown", in place of the system that packed it.
  tarball[GZIP_SYSTEM_BYTE] = 0xff;
  return tarball;
}

async function* tarBlocks(files: Snapshot): AsyncGenerator<Uint8Array> {
  const [{ Header }, { Pax }] = await Promise.all([import('tar/header'), import('tar/pax')]);
  const bins = new Set(binsOf(objectIn(files, 'package.json') ?? {}).values());
  const mtime = new Date(MODIFIED_MS);
  for (const file of files.files) {
    if (file.kind !== 'file') continue;
    const path = `package/${file.path}`;
    const mode = file.executable || bins.has(file.path) ? 0o755 : 0o644;
    const header = Buffer.alloc(BLOCK);
    const needsPax = new Header({ path, mode, mtime, size: file.size, type: 'File' }).encode(header);
    const pax = needsPax ? [new Pax({ path }).encode()] : [];
    let [before, left] = [[...pax, header], file.size];
    for (const piece of piecesOf(files, file.path)) {
      left -= piece.length;
      // Every piece but the last is a whole number of blocks.
      yield Buffer.concat([...before, piece, Buffer.alloc(-piece.length & (BLOCK - 1))]);
      before = [];
    }
    if (left !== 0) throw new PlugproofError('unreadable', `${file.path}: it changed while it was being packed`);
  }
  yield Buffer.alloc(2 * BLOCK);
}
