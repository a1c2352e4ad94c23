import { type Dirent, readdirSync, readlinkSync } from 'node:fs';
import { sep } from 'node:path';
import { LIMITS, PlugproofError, reasonOf, type Snapshot } from '@plugproof/core';
import { GIT_MODES } from '../../git/index-file.ts';
import { repositoryAt } from '../../git/repository.ts';
import { attempt, DiskLeaf, existsBelow, readOptional } from '../../snapshot/disk.ts';
import { inertLeaf, linkLeaf, specialLeaf } from '../../snapshot/memory.ts';
import { type Folder, type Leaf, TreeSnapshot } from '../../snapshot/tree.ts';
import { enter, type GitView, isIgnored, viewFrom, withIgnoreFile } from './git-view.ts';

/** Chooses what a walk keeps. `S` is what it knows about the folder that it is in. */
export interface Selection<S> {
  readonly start: S;
  /** Sees a folder's listing before any of its entries is judged. */
  open?(state: S, dir: string, entries: readonly Dirent[]): S;
  /** The state inside a folder, or undefined to leave it out. */
  folder(state: S, name: string): S | undefined;
  /** Whether to keep a file; a number keeps it with that git mode. */
  file(state: S, name: string): boolean | number;
}

type OnFile = (count: number) => void;

/** Lists a folder without following a link or opening a file. Like git, it keeps no empty folder. */
export function walk<S>(root: string, label: string, selection: Selection<S>, onFile?: OnFile): Snapshot {
  let count = 0;
  const tooMuch = (what: string) => new PlugproofError('limit', `${label}: ${what}`);
  const visit = (dir: string, outer: S, depth: number): Folder | Leaf => {
    if (depth > LIMITS.nesting) throw tooMuch(`folders nest deeper than the limit of ${LIMITS.nesting}`);
    let entries: Dirent[];
    try {
      entries = readdirSync(dir, { withFileTypes: true });
    } catch (cause) {
      return inertLeaf('other', reasonOf(cause));
    }
    const state = selection.open?.(outer, dir, entries) ?? outer;
    const folder: Folder = new Map();
    for (const entry of entries) {
      const { name } = entry;
      if (name === '.git') continue;
      if (entry.isDirectory()) {
        const inside = selection.folder(state, name);
        const node = inside === undefined ? undefined : visit(dir + sep + name, inside, depth + 1);
        if (node && !(node instanceof Map && node.size === 0)) folder.set(name, node);
      } else {
        const keep = selection.file(state, name);
        if (keep === false) continue;
        if (++count > LIMITS.fileCount) throw tooMuch(`more files than the limit of ${LIMITS.fileCount}`);
        onFile?.(count);
        folder.set(name, leafOf(entry, dir + sep + name, keep === true ? undefined : keep));
      }
    }
    return folder;
  };
  const top = visit(root, selection.start, 0);
  if (!(top instanceof Map)) top.read(label);
  return new TreeSnapshot(top as Folder, existsBelow(root));
}

function leafOf(entry: Dirent, path: string, mode: number | undefined): Leaf {
  if (entry.isSymbolicLink()) return linkLeaf((attempt(() => readlinkSync(path)) ?? '').replaceAll(sep, '/'));
  if (!entry.isFile()) return specialLeaf();
  // Where it may not make links, git checks one out as a file that holds the link's text.
  if (mode === GIT_MODES.symlink && process.platform === 'win32') return linkLeaf(readOptional(path) ?? '');
  return new DiskLeaf(path, mode === undefined ? undefined : mode === GIT_MODES.executable);
}

/** All that is on disk. */
export const wholeSnapshot = (root: string, label: string, onFile?: OnFile): Snapshot =>
  walk<true>(root, label, { start: true, folder: () => true, file: () => true }, onFile);

/** What a clone would hold if all that git does not ignore were committed. */
export const gitSnapshot = (root: string, label: string, onFile?: OnFile): Snapshot =>
  walk<GitView>(
    root,
    label,
    {
      start: viewFrom(root),
      open(outer, dir, entries) {
        if (!entries.some(({ name }) => name.startsWith('.git'))) return outer;
        const nested = dir !== root && entries.some(({ name }) => name === '.git') && repositoryAt(dir);
        const view = nested ? viewFrom(dir, nested) : outer;
        return entries.some((entry) => entry.name === '.gitignore' && entry.isFile())
          ? withIgnoreFile(view, dir)
          : view;
      },
      folder(view, name) {
        const inside = enter(view, name);
        const tracked =
          view.tracked.size > 0 && (view.trackedFolders.has(inside.prefix) || view.tracked.has(view.prefix + name));
        if (name === 'node_modules') return tracked ? { ...inside, excluded: () => true } : undefined;
        return tracked || !inside.excluded() ? inside : undefined;
      },
      file: (view, name) =>
        (view.tracked.size > 0 ? view.tracked.get(view.prefix + name) : undefined) ??
        (name !== 'node_modules' && !isIgnored(view, name)),
    },
    onFile,
  );
