import { createReadStream } from 'node:fs';
import { createGunzip } from 'node:zlib';
import { LIMITS, PlugproofError, reasonOf, type Snapshot, systemCode } from '@plugproof/core';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import { throwIfAborted } from '../../scratch.ts';
import { linkLeaf, specialLeaf } from '../../snapshot/memory.ts';
import { TreeSnapshot } from '../../snapshot/tree.ts';
import type { ArtifactContext } from '../../types.ts';
import { Entries } from './entries.ts';
import type { Spool } from './spool.ts';

/** Reads a package's tarball as npm does: the first part of every path is dropped. */
export async function readTarball(
  path: string,
  label: string,
  spool: Spool,
  context: ArtifactContext,
): Promise<Snapshot> {
  const entries = new Entries(label);
  const file = createReadStream(path);
  const tar = createGunzip({ chunkSize: 2 ** 18 });
  file.on('error', (error) => tar.destroy(error)).pipe(tar);
  try {
    await parse(tar, entries, spool, context);
  } catch (cause) {
    file.destroy();
    if (cause instanceof PlugproofError) throw cause;
    if (systemCode(cause)?.startsWith('E'))
      throw new PlugproofError('unreadable', `${label}: ${reasonOf(cause)}`, { cause });
    throw entries.malformed(`not a valid .tgz archive (${reasonOf(cause).replace(/^TAR_\w+: /, '')})`, cause);
  }
  return new TreeSnapshot(entries.root);
}

async function parse(tar: AsyncIterable<Buffer>, entries: Entries, spool: Spool, context: ArtifactContext) {
  const parser = new Parser({ strict: true, onReadEntry: (entry) => take(entry, entries, spool) });
  const failures: unknown[] = [];
  let ended = false;
  parser.on('error', (error: unknown) => failures.push(error));
  parser.on('eof', () => {
    ended = true;
  });
  let expanded = 0;
  for await (const piece of tar) {
    throwIfAborted(context);
    // The parser would unpack a second layer of compression by itself, out of reach of the limit.
    if (expanded === 0 && isCompressed(piece)) throw entries.malformed('it is compressed twice');
    expanded += piece.length;
    if (expanded > LIMITS.archiveExpandedBytes) throw entries.expandsTooFar();
    if (!ended) parser.write(piece);
    if (failures.length > 0) throw failures[0];
  }
  parser.end();
  if (failures.length > 0) throw failures[0];
}

const isCompressed = (start: Buffer): boolean => /^(?:1f8b|28b52ffd)/.test(start.toString('hex', 0, 4));

function take(entry: ReadEntry, entries: Entries, spool: Spool): void {
  const parts = entries.admit(entry.path, entry.size);
  // To npm, the `.` of `./package.json` is the part to drop.
  if (!entry.path.startsWith('./')) parts.shift();
  if (entry.type.endsWith('File')) {
    const { leaf, write } = spool.store(entry.size, ((entry.mode ?? 0) & 0o100) !== 0);
    entries.add(parts, leaf);
    entry.on('data', write);
    return;
  }
  if (entry.type === 'SymbolicLink') entries.add(parts, linkLeaf(entry.linkpath ?? ''));
  else if (entry.type !== 'Directory') entries.add(parts, specialLeaf());
  entry.resume();
}
