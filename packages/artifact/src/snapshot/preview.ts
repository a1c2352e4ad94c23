import { posix, sep } from 'node:path';
import type { FileEntry, Snapshot } from '@plugproof/core';
import type { Source } from '../types.ts';
import { memoryLeaf } from './memory.ts';
import { type Folder, insert, type Leaf, TreeSnapshot } from './tree.ts';

/** A file as it is to become. */
export interface PendingFile {
  /** Where it is now, as an absolute path. */
  readonly path: string;
  readonly content: Uint8Array;
  readonly executable?: boolean;
  /** Its new name, in the same folder. */
  readonly name?: string;
}

/** A folder as it would be after some changes, none of which is written. */
export function previewSource(source: Source, pending: readonly PendingFile[]): Source {
  if (source.kind !== 'folder' || pending.length === 0) return source;
  const byPath = new Map(pending.map((file) => [file.path.replaceAll(sep, '/'), file]));
  const preview = (files: Snapshot, dir: string): Snapshot => {
    const base = posix.join(source.root.replaceAll(sep, '/'), dir, '/');
    const root: Folder = new Map();
    for (const entry of files.files) {
      const { path } = entry;
      const change = byPath.get(base + path);
      const leaf = change
        ? memoryLeaf({ ...change, executable: change.executable ?? entry.executable })
        : leafOf(files, entry);
      insert(root, change?.name ? posix.join(posix.dirname(path), change.name) : path, leaf);
    }
    return new TreeSnapshot(root, (path) => files.leftOut(path));
  };
  return {
    ...source,
    tree: preview(source.tree, ''),
    packed: async (dir) => preview(await source.packed(dir), dir),
    async packedByNpm12(dir, packed) {
      const files = await source.packedByNpm12?.(dir, packed);
      return files && preview(files, dir);
    },
    bundled: (dir) => preview(source.bundled(dir), dir),
  };
}

/** `size` and `executable` stay unasked until they are needed, since each may cost a system call. */
export const leafOf = (files: Snapshot, entry: FileEntry): Leaf => ({
  kind: entry.kind,
  linkTarget: entry.linkTarget,
  get size() {
    return entry.size;
  },
  get executable() {
    return entry.executable;
  },
  read: () => files.read(entry.path),
  readPiece: (reuse, start) => files.read(entry.path, { reuse, start }),
});
