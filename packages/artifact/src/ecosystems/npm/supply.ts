import { join } from 'node:path';
import { throwIfAborted } from '../../scratch.ts';
import { type Contents, hashFile, isIntact, placeFiles } from '../../store/files.ts';
import type { Entry, Store } from '../../store/store.ts';
import type { ArtifactContext } from '../../types.ts';
import type { Answers, Supplied, Wanted } from './extension.ts';
import type { Locked } from './lockfile.ts';
import { binsOf } from './manifest.ts';
import { unpack } from './unpack.ts';

export interface Tree {
  readonly project: string;
  readonly what: string;
  readonly packages: readonly Locked[];
  /** Whether its files may be hard links into the store. */
  readonly mayShare: boolean;
}

/** Answers npm when it is about to unpack a package of this tree. */
export function supplyFrom(store: Store, tree: Tree, context: ArtifactContext): Pick<Answers, 'place' | 'unpack'> {
  const lockedAt = new Map(tree.packages.map((locked) => [join(tree.project, locked.location), locked]));
  let done = 0;
  // Unpacking one tarball at a time keeps few files open.
  let turn: Promise<unknown> = Promise.resolve();

  const intactEntry = (wanted: Wanted) => {
    const entry = store.read<Contents>(keyOf(wanted));
    return entry && isIntact(entry) ? entry : undefined;
  };
  const finish = (entry: Entry<Contents> | undefined, folder: string): Supplied => {
    throwIfAborted(context);
    const locked = lockedAt.get(folder);
    if (!entry || !locked) return 'declined';
    // npm changes the mode of each bin, and finds those of bundled packages only after it has unpacked them.
    const bins = new Set([...binsOf({ ...locked.entry, name: locked.name }).values()].map((bin) => bin.toLowerCase()));
    const mayShare = (path: string) =>
      tree.mayShare && !bins.has(path.toLowerCase()) && !path.toLowerCase().startsWith('node_modules/');
    if (!placeFiles(entry, folder, mayShare)) return 'declined';
    context.progress?.({ type: 'step', message: `installing ${tree.what}: ${++done} of ${lockedAt.size} packages` });
    return 'placed';
  };

  return {
    place(wanted) {
      if (!sha512Of(wanted) || !lockedAt.has(wanted.folder)) return 'declined';
      const entry = intactEntry(wanted);
      if (entry) return finish(entry, wanted.folder);
      store.remove(keyOf(wanted));
      return 'missing';
    },
    unpack({ tarball, bins, ...wanted }) {
      const supplied = turn.then(async () => {
        if (hashFile(tarball, 'sha512').toString('base64') !== sha512Of(wanted)) return 'declined';
        const entry = await store.write(keyOf(wanted), (folder) => unpack(tarball, folder, bins, context));
        // Another process may have added it first.
        return finish(entry ?? intactEntry(wanted), wanted.folder);
      });
      turn = supplied.catch(() => {});
      return supplied;
    },
  };
}

/** A package that has only a weaker digest is left to npm. */
const sha512Of = ({ integrity }: Wanted): string | undefined =>
  /(?:^|\s)sha512-([\w+/]{86}==)/.exec(integrity ?? '')?.[1];

/** With the name in the key, a lockfile cannot get another package by giving its digest. */
const keyOf = (wanted: Wanted): string => `npm package 1 ${wanted.release ?? 'local'} ${sha512Of(wanted)}`;
