import { crc32, createInflateRaw, inflateRawSync } from 'node:zlib';
import { LIMITS, PlugproofError, reasonOf } from '@plugproof/core';
import { attempt, PIECE_BYTES } from '@plugproof/core/internal';
import yauzl, { type Entry } from 'yauzl';
import { linkLeaf } from '../../snapshot/memory.ts';
import { type Leaf, TreeSnapshot } from '../../snapshot/tree.ts';
import type { Source } from '../../types.ts';
import { Entries } from './entries.ts';
import type { Spool } from './spool.ts';

const [SIGNATURE_START, SIGNATURE_END] = ['MCPB_SIG_V1', 'MCPB_SIG_END'];
const [STORED, DEFLATED] = [0, 8];
const LOCAL_HEADER = 0x04034b50;
const [END_RECORD, END_RECORD_BYTES] = ['PK\x05\x06', 22];
const MAX_LINK_BYTES = 4096;

/** Reads a bundle. A small file is unpacked once to check it, and again when it is asked for. A large one is spooled. */
export async function readZip(data: Buffer, label: string, spool: Spool): Promise<Pick<Source, 'tree' | 'flaw'>> {
  const entries = new Entries(label);
  let flaw: Source['flaw'];
  try {
    const listed = await listEntries(data).catch(() => {
      // Some signers count their block as the ZIP's comment, and others only append it.
      const unsigned = withoutSignature(data);
      const zip = untilEndRecord(unsigned);
      flaw = zip.length === unsigned.length ? 'undeclared-signature' : 'stray-bytes';
      return listEntries(zip);
    });
    const admitted = listed.map((entry) => ({ entry, parts: entries.admit(entry.fileName, entry.uncompressedSize) }));
    const seen = new Set<string>();
    for (const { entry, parts } of admitted) {
      if (entry.fileName.endsWith('/')) continue;
      // Programs disagree on which of two such entries counts.
      if (seen.has(parts.join('/'))) throw new Error(`it holds ${entry.fileName} twice`);
      seen.add(parts.join('/'));
      entries.add(parts, await leafOf(entry, data, spool));
    }
  } catch (cause) {
    if (cause instanceof PlugproofError) throw cause;
    const escaping = /^(?:invalid relative path|absolute path): (.*)/s.exec(reasonOf(cause));
    const reason = escaping
      ? `${escaping[1]} leads out of the archive`
      : `not a valid ZIP archive (${reasonOf(cause)})`;
    throw entries.malformed(reason, cause);
  }
  return { tree: new TreeSnapshot(entries.root), flaw };
}

function withoutSignature(data: Buffer): Buffer {
  const signed = data.toString('latin1', Math.max(0, data.length - SIGNATURE_END.length)) === SIGNATURE_END;
  const start = signed ? data.lastIndexOf(SIGNATURE_START) : -1;
  return start < 0 ? data : data.subarray(0, start);
}

function untilEndRecord(data: Buffer): Buffer {
  const start = data.lastIndexOf(END_RECORD);
  const comment = start + END_RECORD_BYTES;
  return start < 0 || comment > data.length ? data : data.subarray(0, comment + data.readUInt16LE(comment - 2));
}

const listEntries = (data: Buffer): Promise<Entry[]> =>
  new Promise((resolve, reject) => {
    yauzl.fromBuffer(data, (error, zip) => {
      if (error) return reject(error);
      const listed: Entry[] = [];
      // Listing stops one entry past the limit, which is enough for `Entries` to report it.
      zip.on('entry', (entry: Entry) => listed.push(entry) > LIMITS.fileCount && resolve(listed));
      zip.on('error', reject).on('end', () => resolve(listed));
    });
  });

async function leafOf(entry: Entry, data: Buffer, spool: Spool): Promise<Leaf> {
  const mode = entry.externalFileAttributes >>> 16;
  const [isLink, executable] = [(mode & 0o170000) === 0o120000, (mode & 0o100) !== 0];
  const size = entry.uncompressedSize;
  const packed = packedBytes(entry, data);
  if (size > PIECE_BYTES) {
    if (isLink) throw damaged(entry);
    const { leaf, write } = spool.store(size, executable);
    await unpackInPieces(entry, packed, write);
    return leaf;
  }
  const content = unpack(entry, packed);
  if (isLink) return linkLeaf(content.toString('utf8', 0, MAX_LINK_BYTES));
  return { kind: 'file', size, executable, read: () => unpack(entry, packed) };
}

const damaged = ({ fileName }: Entry) => new Error(`${fileName} is damaged`);

function packedBytes(entry: Entry, data: Buffer): Buffer {
  const { fileName, compressionMethod: method, relativeOffsetOfLocalHeader: header } = entry;
  if (entry.isEncrypted()) throw new Error(`${fileName} is encrypted`);
  if (method !== STORED && method !== DEFLATED) throw new Error(`${fileName} uses compression method ${method}`);
  if (header + 30 > data.length || data.readUInt32LE(header) !== LOCAL_HEADER) throw damaged(entry);
  const start = header + 30 + data.readUInt16LE(header + 26) + data.readUInt16LE(header + 28);
  return data.subarray(start, start + entry.compressedSize);
}

function unpack(entry: Entry, packed: Buffer): Buffer {
  const size = entry.uncompressedSize;
  const inflate = () => inflateRawSync(packed, { maxOutputLength: size + 1, chunkSize: size + 64 });
  const content = entry.compressionMethod === STORED || packed.length === 0 ? packed : attempt(inflate);
  if (content?.length !== size || crc32(content) !== entry.crc32) throw damaged(entry);
  return content;
}

async function unpackInPieces(entry: Entry, packed: Buffer, write: (piece: Buffer) => void): Promise<void> {
  const pieces = entry.compressionMethod === STORED ? [packed] : createInflateRaw({ chunkSize: 2 ** 18 }).end(packed);
  let [size, crc] = [0, 0];
  for await (const piece of pieces) {
    size += piece.length;
    if (size > entry.uncompressedSize) break;
    crc = crc32(piece, crc);
    write(piece);
  }
  if (size !== entry.uncompressedSize || crc !== entry.crc32) throw damaged(entry);
}
