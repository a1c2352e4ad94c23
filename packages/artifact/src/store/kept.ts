// Whole installs that stay in the store, ready to be mounted. `serve` starts from one, so it installs nothing.
import { hash } from 'node:crypto';
import {
  chmodSync,
  copyFileSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  utimesSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { LIMITS, PlugproofError, readBounded, reasonOf, sha256, writeAtomic } from '@plugproof/core';
import { attempt, readInto } from '@plugproof/core/internal';
import { removeFolder } from '../scratch.ts';
import type { ArtifactContext, CodeLock } from '../types.ts';
import { hashFile } from './files.ts';
import { isPrivate, storeFolder } from './store.ts';

interface Index<Data> {
  readonly folder: string;
  /** The digest of each file, and the text of each link, by its path in the folder. */
  readonly contents: Readonly<Record<string, string>>;
  readonly data: Data;
}

const UNUSED_MS = 90 * 24 * 60 * 60 * 1000;

export class KeptInstalls {
  readonly #root: string;

  /** Throws `unavailable` if there is no store that only this user can write. */
  constructor(context: Pick<ArtifactContext, 'env'>) {
    const store = storeFolder(context);
    if (store) attempt(() => mkdirSync(join(store, 'locked'), { recursive: true, mode: 0o700 }));
    if (!store || !isPrivate(store)) {
      const reason = store ? `${store} is not a folder that only you can write` : 'HOME is not set';
      throw new PlugproofError('unavailable', `there is no store for locked servers: ${reason}`, {
        hint: 'XDG_CACHE_HOME says where it goes.',
      });
    }
    this.#root = realpathSync(join(store, 'locked'));
  }

  /** Undefined if it was never kept, or has been deleted. `changed` is the first path that is not as it was installed. */
  open<Data>(key: string): { readonly data: Data; readonly changed?: string } | undefined {
    const text = attempt(() => readBounded(this.#indexOf(key), LIMITS.reportBytes).toString());
    const index: Index<Data> | undefined = attempt(() => JSON.parse(text ?? ''));
    const folder = index && join(this.#root, index.folder);
    if (!folder || !attempt(() => lstatSync(folder))) return undefined;
    attempt(() => utimesSync(folder, new Date(), new Date()));
    const [then, now] = [index.contents, contentsOf(folder)];
    const differs = (path: string) => then[path] !== now[path];
    const changed = Object.keys(now).find(differs) ?? Object.keys(then).find(differs);
    return { data: index.data, changed: changed && join(folder, changed) };
  }

  /** `install` fills a new folder, which never moves. An earlier one of this key stays for whoever still runs from it. */
  async keep<Data>(key: string, install: (folder: string) => Promise<Data>): Promise<Data> {
    this.#prune();
    const folder = this.#writing(() => mkdtempSync(join(this.#root, 'install-')));
    try {
      // The sandbox may run the server as another user.
      chmodSync(folder, 0o755);
      const data = await install(folder);
      const index: Index<Data> = { folder: basename(folder), contents: contentsOf(folder), data };
      writeAtomic(this.#indexOf(key), JSON.stringify(index), { mode: 0o600 });
      return data;
    } catch (error) {
      removeFolder(folder);
      throw error;
    }
  }

  /** Keeps the tarballs and wheels that no registry could supply again. */
  keepArchives({ archives }: CodeLock): void {
    for (const [digest, path] of Object.entries(archives)) {
      const folder = join(this.#root, `archive-${sha256(digest)}`);
      this.#writing(() => {
        const draft = mkdtempSync(join(this.#root, 'install-'));
        copyFileSync(path, join(draft, basename(path)));
        removeFolder(folder);
        renameSync(draft, folder);
      });
    }
  }

  /** The installer checks the digest. Throws `unavailable` for an archive that was approved on another machine. */
  archive(digest: string, name: string): string {
    const folder = join(this.#root, `archive-${sha256(digest)}`);
    const [file] = attempt(() => readdirSync(folder)) ?? [];
    if (file) return join(folder, file);
    throw new PlugproofError(
      'unavailable',
      `${name} was built or read from a file, and this machine's store lacks it`,
      {
        hint: 'Approve the server again here.',
      },
    );
  }

  #prune(): void {
    for (const name of readdirSync(this.#root).filter((each) => each.startsWith('install-'))) {
      const usedAt = attempt(() => lstatSync(join(this.#root, name)).mtimeMs) ?? Date.now();
      if (Date.now() - usedAt > UNUSED_MS) removeFolder(join(this.#root, name));
    }
  }

  #indexOf(key: string): string {
    return join(this.#root, `${sha256(key)}.json`);
  }

  #writing<T>(write: () => T): T {
    try {
      return write();
    } catch (cause) {
      throw new PlugproofError('not-written', `${this.#root}: ${reasonOf(cause)}`, { cause });
    }
  }
}

function contentsOf(root: string): Record<string, string> {
  const buffer = Buffer.allocUnsafe(2 ** 20);
  // Most files are small, and for those one call is much quicker than a hash object.
  const digestOfFile = (path: string) => {
    const bytes = readInto(path, buffer);
    return bytes ? hash('sha256', bytes, 'base64') : attempt(() => hashFile(path, 'sha256').toString('base64'));
  };
  const contents: Record<string, string> = {};
  const visit = (folder: string): void => {
    const entries = attempt(() => readdirSync(root + folder, { withFileTypes: true }));
    if (!entries) contents[folder] = 'unreadable';
    for (const entry of entries ?? []) {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) visit(path);
      else if (entry.isSymbolicLink()) contents[path] = `-> ${attempt(() => readlinkSync(root + path))}`;
      else contents[path] = (entry.isFile() && digestOfFile(root + path)) || 'unreadable';
    }
  };
  visit('');
  return contents;
}
