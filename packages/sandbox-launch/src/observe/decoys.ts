import {
  chownSync,
  closeSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  futimesSync,
  mkdirSync,
  openSync,
  readSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Cleanup } from '../cleanup.ts';
import { orUndefined } from '../errors.ts';
import { ancestors, isInside } from '../machine/paths.ts';
import { quote, quoteAll } from '../shell.ts';
import { DECOYS, PLAIN_FILES } from './decoy-files.ts';

/** There is no `home` when that is the caller's to keep. */
type Places = { readonly home: string | undefined; readonly work: string };

const NAMES = [...Object.keys(DECOYS), ...Object.keys(PLAIN_FILES)];
const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
/** The decoys' access time. It is mid-second, so that rounding never moves it into another second. */
const LONG_AGO_S = 1_600_012_345.5;

const newMarker = () => Array.from({ length: 12 }, () => ALPHABET[Math.floor(Math.random() * 32)]).join('');

function placeOf(name: string, { home, work }: Places): string | undefined {
  const folder = name.startsWith('~') ? home : work;
  return folder && join(folder, name.slice(2));
}

export const plantedPaths = (places: Places): string[] => NAMES.flatMap((name) => placeOf(name, places) ?? []);

/** Parents first. */
const decoyFolders = (places: Places): string[] =>
  [...new Set(plantedPaths(places).flatMap(ancestors))].filter(
    (folder) => places.home && folder !== places.home && isInside(folder, places.home),
  );

/** A folder may be there already, on the way to a mount. `mkdir -p` would take several times as many traced calls. */
export function emptyDecoysCommand(places: Places, mkdir: readonly string[]): string {
  const files = plantedPaths(places).map((path) => `: >${quote(path)}`);
  return [`${quoteAll([...mkdir, ...decoyFolders(places)])} 2>/dev/null`, ...files].join('; ');
}

interface Decoy {
  readonly path: string;
  readonly fd: number;
  changed: number;
  modified: number;
}

/**
 * Fake secrets in the scratch folders. A read moves a file's access time, and setting that back moves its change
 * time. We keep each file open, so that renaming or replacing it cannot lead us elsewhere.
 */
export class Decoys {
  /** By name: the text that only this file holds. */
  readonly markers = new Map<string, string>();
  /** False on a file system that keeps no access times. */
  readonly readsShow: boolean;
  readonly #files: Decoy[] = [];
  /** Written or deleted with no sign of a read. */
  readonly #altered = new Set<string>();
  readonly #opened = new Set<string>();
  #timeForged = false;

  constructor(places: Places, owner: number | undefined, cleanup: Cleanup) {
    const folders = decoyFolders(places);
    for (const folder of folders) mkdirSync(folder, { recursive: true });
    for (const [name, template] of Object.entries(DECOYS)) {
      const place = placeOf(name, places);
      if (!place) continue;
      const marker = newMarker();
      const fd = openSync(place, 'w+');
      cleanup.add(() => closeSync(fd));
      const text = template((length) => marker.padEnd(length, marker));
      writeSync(fd, text);
      fchmodSync(fd, 0o600);
      futimesSync(fd, LONG_AGO_S, LONG_AGO_S + 1);
      this.markers.set(name, marker);
      if (owner !== undefined) fchownSync(fd, owner, owner);
      const { ctimeMs, mtimeMs } = fstatSync(fd);
      this.#files.push({ path: name, fd, changed: ctimeMs, modified: mtimeMs });
    }
    const planted = [...folders];
    for (const [name, text] of Object.entries(PLAIN_FILES)) {
      const place = placeOf(name, places);
      if (!place) continue;
      writeFileSync(place, text);
      planted.push(place);
    }
    if (owner !== undefined) for (const path of planted) chownSync(path, owner, owner);
    for (const { fd } of this.#files.slice(0, 1)) readSync(fd, Buffer.alloc(1), 0, 1, 0);
    this.readsShow = this.#look(this.#files.slice(0, 1)).length > 0;
  }

  isPlanted(path: string): boolean {
    return NAMES.includes(path);
  }

  /** A write can hide that an access time was put back. So once the process has set that very time, writes count as reads. */
  accessTimeSet(seconds: number): void {
    if (seconds === Math.floor(LONG_AGO_S)) this.#timeForged = true;
  }

  /** A write or a deletion can cover the mark of a read, so on a file that was seen opened for reading it counts as one. */
  opened(path: string): void {
    this.#opened.add(path);
  }

  readSinceLast(): string[] {
    const read = this.#look(this.#files);
    for (const path of read) this.#opened.delete(path);
    const suspect = [...this.#altered].filter((path) => this.#timeForged || this.#opened.has(path));
    for (const path of suspect) this.#altered.delete(path);
    return [...read, ...suspect];
  }

  #look(files: readonly Decoy[]): string[] {
    const read: string[] = [];
    for (const file of files) {
      const { atimeMs, ctimeMs, mtimeMs, nlink } = fstatSync(file.fd);
      const accessed = atimeMs !== LONG_AGO_S * 1000;
      if (!accessed && ctimeMs === file.changed) continue;
      if (accessed || (Math.abs(mtimeMs - file.modified) < 1 && nlink > 0)) read.push(file.path);
      else this.#altered.add(file.path);
      // Setting the time of modification as well is unavoidable, and must not look like a write.
      orUndefined(() => futimesSync(file.fd, LONG_AGO_S, mtimeMs / 1000));
      ({ ctimeMs: file.changed, mtimeMs: file.modified } = fstatSync(file.fd));
    }
    return read;
  }
}
