import { isAbsolute, join } from 'node:path';
import { attempt } from '@plugproof/core/internal';
import { throwIfAborted } from '../../scratch.ts';
import { type Contents, hashFile, isIntact } from '../../store/files.ts';
import type { Entry, Store } from '../../store/store.ts';
import type { ArtifactContext } from '../../types.ts';
import type { Locked } from './lockfile.ts';
import { textOrEmpty } from './manifest.ts';
import { runNpm, runNpmFromCache } from './run.ts';
import { unpack } from './unpack.ts';

/** Keeps the command line of a download within every system's limit. */
const SPECS_AT_ONCE = 1000;

/** The SHA-512 digest of a package's tarball, as hex. Old packages have only a weaker one. */
export function sha512Of({ entry }: Locked): string | undefined {
  const base64 = /(?:^|\s)sha512-([\w+/]{86}==)/.exec(textOrEmpty(entry.integrity))?.[1];
  return base64 && Buffer.from(base64, 'base64').toString('hex');
}

/** For a tarball that plugproof put in the project, its path from there. */
export const ownTarball = ({ entry }: Locked): string | undefined =>
  /^file:(tarballs\/[\w-]+\.tgz)$/.exec(textOrEmpty(entry.resolved))?.[1];

/**
 * The store's entry for each package, by its digest. What is missing or damaged is added from the project's own
 * tarballs, from npm's cache, or after npm has downloaded it there. Undefined if any of them cannot be had that way.
 */
export async function supply(
  packages: readonly Locked[],
  { store, project, what }: { readonly store: Store; readonly project: string; readonly what: string },
  context: ArtifactContext,
): Promise<Map<string, Entry<Contents>> | undefined> {
  const wanted = new Map(packages.map((locked) => [sha512Of(locked) ?? '', locked]));
  const entries = new Map<string, Entry<Contents>>();
  const step = (message: string) => context.progress?.({ type: 'step', message: `installing ${what}: ${message}` });
  const missing = () => [...wanted].filter(([digest]) => !entries.has(digest));
  const take = (digest: string, entry: Entry<Contents> | undefined) => {
    throwIfAborted(context);
    if (!entry) return;
    entries.set(digest, entry);
    step(`${entries.size} of ${wanted.size} packages`);
  };
  /** Adds each missing package whose tarball is at hand. False if one of those could not be stored. */
  const addFrom = async (pathOf: (digest: string, locked: Locked) => string | undefined) => {
    for (const [digest, locked] of missing()) {
      const tarball = pathOf(digest, locked);
      if (!tarball || attempt(() => hashFile(tarball, 'sha512').toString('hex')) !== digest) continue;
      store.remove(keyOf(digest));
      const added = await store.write(keyOf(digest), (folder) => unpack(tarball, folder, context));
      // Another process may have added it first.
      take(digest, added ?? intactEntry(store, digest));
      if (!entries.has(digest)) return false;
    }
    return true;
  };

  for (const digest of wanted.keys()) take(digest, intactEntry(store, digest));
  const inProject = (_: string, locked: Locked) => {
    const path = ownTarball(locked);
    return path && join(project, path);
  };
  if (!(await addFrom(inProject))) return undefined;
  if (missing().length === 0) return entries;

  const cache = (await runNpm(['config', 'get', 'cache'], project, context)).output.trim();
  // npm's cache names each file by its digest. If that ever changes, nothing is found, and npm installs by itself.
  const inCache = (digest: string) =>
    join(cache, '_cacache/content-v2/sha512', digest.slice(0, 2), digest.slice(2, 4), digest.slice(4));
  if (!isAbsolute(cache) || !(await addFrom(inCache))) return undefined;
  const specs = missing().map(([, { name, entry }]) => `${name}@${entry.version}`);
  if (specs.length > 0) step(`downloading ${specs.length} packages`);
  for (let start = 0; start < specs.length; start += SPECS_AT_ONCE) {
    const some = specs.slice(start, start + SPECS_AT_ONCE);
    if ((await runNpmFromCache(['cache', 'add', '--', ...some], project, context)).failure) return undefined;
  }
  return (await addFrom(inCache)) && missing().length === 0 ? entries : undefined;
}

const keyOf = (digest: string): string => `npm package 2 ${digest}`;

function intactEntry(store: Store, digest: string): Entry<Contents> | undefined {
  const entry = store.read<Contents>(keyOf(digest));
  return entry && isIntact(entry) ? entry : undefined;
}
