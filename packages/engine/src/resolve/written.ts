import { posix } from 'node:path';
import type { Source } from '@plugproof/artifact';
import type { Snapshot } from '@plugproof/core';
import { pathsWithin } from '../paths.ts';

/** `excluded` is from the root of the source, and `dir` is where the snapshot lies in it. */
export const without = (snapshot: Snapshot, excluded: readonly string[], dir = ''): Snapshot => ({
  files: snapshot.files.filter((file) => !excluded.includes(posix.join(dir, file.path))),
  entry: (path) => snapshot.entry(path),
  list: (folder) => snapshot.list(folder),
  resolve: (path) => snapshot.resolve(path),
  read: (path, options) => snapshot.read(path, options),
  leftOut: (path) => snapshot.leftOut(path),
  below: (folder) => without(snapshot.below(folder), excluded, posix.join(dir, folder)),
});

/** A folder less the reports, logs, evidence and tarball that this run writes: they are never judged, packed or digested. */
export function withoutWritten(source: Source, written: readonly string[]): Source {
  const excluded = source.kind === 'folder' ? pathsWithin(source.root, written) : [];
  if (excluded.length === 0) return source;
  return {
    ...source,
    tree: source.tree.files.some(({ path }) => excluded.includes(path)) ? without(source.tree, excluded) : source.tree,
    packed: async (dir) => without(await source.packed(dir), excluded, dir),
    async packedByNpm12(dir, packed) {
      const files = await source.packedByNpm12?.(dir, packed);
      return files && without(files, excluded, dir);
    },
    bundled: (dir) => without(source.bundled(dir), excluded, dir),
  };
}
