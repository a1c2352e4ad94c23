import { lstatSync, mkdirSync, mkdtempSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { LIMITS, readBounded, sha256 } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import { isInside } from '../paths.ts';
import { removeFolder } from '../scratch.ts';
import { listFolder } from '../snapshot/names.ts';
import type { ArtifactContext } from '../types.ts';

export interface Entry<Data> {
  readonly folder: string;
  readonly data: Data;
}

const DEFAULT_MEGABYTES = 2000;
const ENTRY_NAME = /^[0-9a-f]{64}$/;
const DAY_MS = 24 * 60 * 60 * 1000;

/** Where the store is, whether or not it exists. */
export function storeFolder({ env }: Pick<ArtifactContext, 'env'>): string | undefined {
  const cache = env.XDG_CACHE_HOME || env.LOCALAPPDATA || (env.HOME && join(env.HOME, '.cache'));
  return cache && isAbsolute(cache) ? join(cache, 'plugproof', 'store') : undefined;
}

/** Undefined when the store is turned off, cannot be made or cannot be trusted. Installs then do without it. */
export function openStore(context: ArtifactContext): Store | undefined {
  const { cwd, env } = context;
  const root = storeFolder(context);
  const megabytes = /^\d+$/.test(env.PLUGPROOF_STORE_MB ?? '') ? Number(env.PLUGPROOF_STORE_MB) : DEFAULT_MEGABYTES;
  if (!root || megabytes === 0) return undefined;
  // Inside a project, the store could have come with the target. A home folder is no project.
  if (isInside(cwd, root) && !(env.HOME && isInside(cwd, env.HOME))) return undefined;
  attempt(() => mkdirSync(root, { recursive: true, mode: 0o700 }));
  return isPrivate(root) && process.platform !== 'win32' ? new Store(root, megabytes * 1e6) : undefined;
}

/** Whoever can write the store chooses the code that runs. Windows has no such owners and modes to look at. */
export function isPrivate(folder: string): boolean {
  const stats = attempt(() => lstatSync(folder));
  if (!stats?.isDirectory()) return false;
  return !process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o022) === 0);
}

/**
 * A folder of entries, each named by the digest of its key. An entry appears and disappears in one rename and is never
 * changed in between, so several processes can share the store without a lock. Any entry may vanish at any time.
 */
export class Store {
  private hasGrown = false;

  constructor(
    private readonly root: string,
    private readonly maxBytes: number,
  ) {}

  /** Undefined when the entry is absent or its data is damaged. The caller checks any files that it holds. */
  read<Data>(key: string): Entry<Data> | undefined {
    const folder = this.folderOf(key);
    const text = attempt(() => readBounded(join(folder, 'data'), LIMITS.reportBytes).toString());
    const [checksum, json = ''] = text?.split('\n') ?? [];
    if (checksum !== sha256(key + json)) return undefined;
    const now = new Date();
    attempt(() => utimesSync(folder, now, now));
    return { folder, data: JSON.parse(json) };
  }

  /**
   * Adds an entry. `fill` may put files in its folder, and says how much room they take. Undefined if that fails, or if
   * the entry is there already.
   */
  async write<Data>(
    key: string,
    fill: (folder: string) => Promise<{ readonly data: Data; readonly bytes: number }>,
  ): Promise<Entry<Data> | undefined> {
    const draft = this.makeTemporary();
    if (!draft) return undefined;
    try {
      const { data, bytes } = await fill(draft);
      const json = JSON.stringify(data);
      writeFileSync(join(draft, 'data'), `${sha256(key + json)}\n${json}`);
      writeFileSync(join(draft, 'size'), String(bytes + json.length));
      renameSync(draft, this.folderOf(key));
      this.hasGrown = true;
      return { folder: this.folderOf(key), data };
    } catch {
      removeFolder(draft);
      return undefined;
    }
  }

  remove(key: string): void {
    this.discard(this.folderOf(key));
  }

  /** Removes the entries that were used least recently until the rest fit, and what a killed process left. */
  trim(): void {
    if (!this.hasGrown) return;
    const found = (attempt(() => listFolder(this.root)) ?? []).map(({ name }) => {
      const folder = join(this.root, name);
      return { name, folder, usedAt: attempt(() => lstatSync(folder).mtimeMs) ?? Date.now() };
    });
    let total = 0;
    for (const { name, folder, usedAt } of found.sort((a, b) => b.usedAt - a.usedAt)) {
      if (ENTRY_NAME.test(name)) {
        const bytes = Number(attempt(() => readFileSync(join(folder, 'size'), 'utf8')));
        if (total + bytes <= this.maxBytes) total += bytes;
        else this.discard(folder);
      } else if (name.startsWith('tmp-') && Date.now() - usedAt > DAY_MS) removeFolder(folder);
    }
  }

  private discard(folder: string): void {
    const bin = attempt(() => lstatSync(folder, { throwIfNoEntry: false })) && this.makeTemporary();
    if (!bin) return;
    attempt(() => renameSync(folder, join(bin, 'entry')));
    removeFolder(bin);
  }

  private folderOf(key: string): string {
    return join(this.root, sha256(key));
  }

  private makeTemporary(): string | undefined {
    return attempt(() => mkdtempSync(join(this.root, 'tmp-')));
  }
}
