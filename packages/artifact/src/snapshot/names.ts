import { isUtf8 } from 'node:buffer';
import { type Dirent, readdirSync } from 'node:fs';
import { sep } from 'node:path';

/** A path on disk. It is bytes when a name in it is not UTF-8, since no string can open such a file. */
export type DiskPath = string | Buffer;

export interface DiskEntry {
  readonly name: string;
  readonly path: DiskPath;
  readonly type: Pick<Dirent, 'isDirectory' | 'isSymbolicLink' | 'isFile'>;
}

/** A name that is not UTF-8 is spelt with `%XX` for each byte beyond ASCII, so that two such names stay apart. */
export const decodeName = (bytes: Buffer): string =>
  isUtf8(bytes)
    ? bytes.toString()
    : bytes.toString('latin1').replace(/[%\x80-\xff]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);

export function listFolder(dir: DiskPath): DiskEntry[] {
  if (typeof dir === 'string') {
    const entries = readdirSync(dir, { withFileTypes: true });
    if (!entries.some(({ name }) => name.includes('\ufffd')))
      return entries.map((type) => ({ name: type.name, path: dir + sep + type.name, type }));
  }
  return readdirSync(dir, { withFileTypes: true, encoding: 'buffer' }).map((type) => {
    const path = Buffer.concat([Buffer.from(dir), Buffer.from(sep), type.name]);
    return { name: decodeName(type.name), path: isUtf8(path) ? path.toString() : path, type };
  });
}
