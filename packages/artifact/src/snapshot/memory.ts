import { PlugproofError, type Snapshot } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { type Folder, insert, type Leaf, TreeSnapshot } from './tree.ts';

export type MemoryFile =
  | string
  | Uint8Array
  | { readonly content: string | Uint8Array; readonly executable?: boolean }
  | { readonly linkTarget: string };

export const inertLeaf = (kind: 'symlink' | 'other', reason: string, linkTarget?: string): Leaf => ({
  kind,
  size: 0,
  executable: false,
  linkTarget,
  read(label) {
    throw new PlugproofError('unreadable', `${label}: ${reason}`);
  },
});

export const linkLeaf = (target: string): Leaf => inertLeaf('symlink', 'it is a symbolic link', target);
export const specialLeaf = (): Leaf => inertLeaf('other', 'not a regular file');

export function memoryLeaf(file: MemoryFile): Leaf {
  if (typeof file === 'string' || file instanceof Uint8Array) return memoryLeaf({ content: file });
  if ('linkTarget' in file) return linkLeaf(file.linkTarget);
  const bytes = typeof file.content === 'string' ? Buffer.from(file.content) : file.content;
  return { kind: 'file', size: bytes.length, executable: file.executable ?? false, read: () => bytes };
}

/** A snapshot of files that exist only in memory, by their paths. */
export function memorySnapshot(files: Readonly<Record<string, MemoryFile>> = {}): Snapshot {
  const root: Folder = new Map();
  for (const [path, file] of Object.entries(files)) {
    const plain = path.split('/').every((name) => name !== '' && name !== '.' && name !== '..');
    if (!plain || !insert(root, path, memoryLeaf(file))) {
      throw usage(`${path}: not a relative path that a file can have`);
    }
  }
  return new TreeSnapshot(root);
}

/** The regular files of a snapshot, with the text of one replaced. */
export function withFile(files: Snapshot, replaced: string, text: string): Snapshot {
  const root: Folder = new Map();
  for (const { path, kind, size, executable } of files.files) {
    const readPiece = (reuse: Uint8Array, start: number) => files.read(path, { reuse, start });
    if (kind === 'file') insert(root, path, { kind, size, executable, read: () => files.read(path), readPiece });
  }
  insert(root, replaced, memoryLeaf(text));
  return new TreeSnapshot(root, (path) => files.leftOut(path));
}
