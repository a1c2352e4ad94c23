import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS, PlugproofError, readBounded } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import { decodeName } from '../snapshot/names.ts';
import { type Repository, usesSha256 } from './repository.ts';

export const GIT_MODES = { executable: 0o100755, symlink: 0o120000 } as const;

const STAT_BYTES = 40;
/** In the first byte of the flags. */
const EXTENDED = 0x40;

/**
 * The mode of each tracked path that starts with `prefix`. The index is read here so that `check` needs no git, and
 * starts no program in a repository that may be somebody else's.
 */
export function trackedFiles(repository: Repository, prefix: string): Map<string, number> {
  // A repository has no index until its first `git add`.
  if (!existsSync(join(repository.gitDir, 'index'))) return new Map();
  const hashBytes = usesSha256(repository) ? 32 : 20;
  const read = (name: string) => {
    const path = join(repository.gitDir, name);
    const data = readBounded(path, LIMITS.fileBytes);
    const index = attempt(() => parseIndex(data, hashBytes, prefix));
    if (index) return index;
    throw new PlugproofError('malformed', `${path}: the git index is damaged, so what is tracked is not known`, {
      hint: 'Delete that file, and run git reset to make it again.',
    });
  };
  const { modes, shared } = read('index');
  // A hash of zeros says that a split index has no shared part.
  return shared && /[^0]/.test(shared) ? new Map([...read(`sharedindex.${shared}`).modes, ...modes]) : modes;
}

const decodePath = (latin1: string): string =>
  /[\x80-\xff]/.test(latin1) ? latin1.replace(/[^/]+/g, (name) => decodeName(Buffer.from(name, 'latin1'))) : latin1;

/** Versions 2 to 4 of gitformat-index(5). Throws a RangeError on a damaged file. */
function parseIndex(data: Buffer, hashBytes: number, prefix: string) {
  const version = data.readUInt32BE(4);
  if (data.toString('latin1', 0, 4) !== 'DIRC' || version < 2 || version > 4) throw new RangeError('not a git index');
  // One byte a character, so that offsets agree and only the names that are wanted need decoding.
  const text = data.toString('latin1');
  const wanted = Buffer.from(prefix).toString('latin1');
  const modes = new Map<string, number>();
  let at = 12;
  let name = '';
  for (let left = data.readUInt32BE(8); left > 0; left--) {
    const flagsAt = at + STAT_BYTES + hashBytes;
    let start = flagsAt + (text.charCodeAt(flagsAt) & EXTENDED ? 4 : 2);
    let kept = '';
    if (version === 4) {
      let byte = data.readUInt8(start++);
      let dropped = byte & 127;
      while (byte & 128) {
        byte = data.readUInt8(start++);
        dropped = (dropped + 1) * 128 + (byte & 127);
      }
      kept = name.slice(0, name.length - dropped);
    }
    const end = text.indexOf('\0', start);
    if (end < 0 || kept.length > 0xffff) throw new RangeError('the git index is damaged');
    // Only version 4 needs the names that are not wanted.
    name = version === 4 || text.startsWith(wanted, start) ? kept + text.slice(start, end) : '';
    if (name.startsWith(wanted)) modes.set(decodePath(name), data.readUInt32BE(at + 24));
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
  }
  let shared: string | undefined;
  for (; at + 8 + hashBytes <= data.length; at += 8 + data.readUInt32BE(at + 4)) {
    if (text.startsWith('link', at)) shared = data.toString('hex', at + 8, at + 8 + hashBytes);
  }
  if (at + hashBytes !== data.length) throw new RangeError('the git index does not end in its checksum');
  return { modes, shared };
}
