import { readlinkSync } from 'node:fs';
import { sep } from 'node:path';
import { LIMITS, PlugproofError, reasonOf, type Snapshot } from '@plugproof/core';
import { attempt, throwIfOutOfDescriptors } from '@plugproof/core/internal';
import { GIT_MODES } from '../../git/index-file.ts';
import { DiskLeaf, existsBelow, readOptional } from '../../snapshot/disk.ts';
import { inertLeaf, linkLeaf, specialLeaf } from '../../snapshot/memory.ts';
import { type DiskEntry, type DiskPath, listFolder } from '../../snapshot/names.ts';
import { type Folder, type Leaf, TreeSnapshot } from '../../snapshot/tree.ts';

/** Chooses what a walk keeps. `S` is what it knows about the folder that it is in. */
export interface Selection<S> {
  readonly start: S;
  /** Sees a folder's listing before any of its entries is judged. */
  open?(state: S, dir: string, entries: readonly DiskEntry[]): S;
  /** The state inside a folder, or undefined to leave it out. */
  folder(state: S, name: string): S | undefined;
  /** Whether to keep a file; a number keeps it with that git mode. */
  file(state: S, name: string): boolean | number;
  /** Told the path, from the root, of each file or folder that is left out. */
  onLeftOut?(state: S, path: string): void;
}

export type OnFile = (count: number) => void;

/** Lists a folder without following a link or opening a file. Like git, it keeps no empty folder. */
export function walk<S>(root: string, label: string, selection: Selection<S>, onFile?: OnFile): Snapshot {
  let count = 0;
  const tooMuch = (what: string) => new PlugproofError('limit', `${label}: ${what}`);
  const visit = (dir: DiskPath, prefix: string, outer: S, depth: number): Folder | Leaf => {
    if (depth > LIMITS.nesting) throw tooMuch(`folders nest deeper than the limit of ${LIMITS.nesting}`);
    let entries: DiskEntry[];
    try {
      entries = listFolder(dir);
    } catch (cause) {
      throwIfOutOfDescriptors(cause);
      return inertLeaf('other', reasonOf(cause));
    }
    const state = selection.open?.(outer, String(dir), entries) ?? outer;
    const nodeOf = (entry: DiskEntry): Folder | Leaf | undefined => {
      if (entry.type.isDirectory()) {
        const inside = selection.folder(state, entry.name);
        return inside === undefined ? undefined : visit(entry.path, `${prefix}${entry.name}/`, inside, depth + 1);
      }
      const keep = selection.file(state, entry.name);
      if (keep === false) return undefined;
      if (++count > LIMITS.fileCount) throw tooMuch(`more files than the limit of ${LIMITS.fileCount}`);
      onFile?.(count);
      return leafOf(entry, keep === true ? undefined : keep);
    };
    const folder: Folder = new Map();
    for (const entry of entries) {
      const { name } = entry;
      if (folder.has(name))
        throw new PlugproofError('unreadable', `${label}: ${prefix}${name} also spells a name that is not UTF-8`);
      const node = name === '.git' ? undefined : nodeOf(entry);
      if (!node) selection.onLeftOut?.(state, prefix + name);
      else if (!(node instanceof Map && node.size === 0)) folder.set(name, node);
    }
    return folder;
  };
  const top = visit(root, '', selection.start, 0);
  if (!(top instanceof Map)) top.read(label);
  return new TreeSnapshot(top as Folder, existsBelow(root));
}

function leafOf({ type, path }: DiskEntry, mode: number | undefined): Leaf {
  if (type.isSymbolicLink()) return linkLeaf((attempt(() => readlinkSync(path)) ?? '').replaceAll(sep, '/'));
  if (!type.isFile()) return specialLeaf();
  // Where it may not make links, git checks one out as a file that holds the link's text.
  if (mode === GIT_MODES.symlink && process.platform === 'win32') return linkLeaf(readOptional(String(path)) ?? '');
  return new DiskLeaf(path, mode === undefined ? undefined : mode === GIT_MODES.executable);
}

/** All that is on disk. */
export const wholeSnapshot = (root: string, label: string, onFile?: OnFile): Snapshot =>
  walk<true>(root, label, { start: true, folder: () => true, file: () => true }, onFile);
