import { linkSync, mkdirSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import { removeFolder, writing } from '../../scratch.ts';
import { type Contents, isIntact, placeFiles, type StoredFile, storedPath } from '../../store/files.ts';
import { type Entry, openStore, type Store } from '../../store/store.ts';
import type { ArtifactContext } from '../../types.ts';
import { readLayers, Unpacker, unpackedMode } from './layers.ts';
import type { Layer } from './manifest.ts';
import type { Origin } from './origin.ts';
import { type Content, resolveInRoot } from './tree.ts';
import type { Ownership, Restriction } from './types.ts';

/** An image's root folder, as the store keeps it. Paths have no leading slash. */
export interface RootContents extends Contents {
  /** Python compares a module's time with the one in its compiled copy, so times are kept. */
  readonly files: readonly (StoredFile & { readonly mtime: number; readonly size: number })[];
  readonly hardLinks: readonly (readonly [path: string, first: string])[];
  readonly links: readonly (readonly [path: string, text: string])[];
  /** What not every user may read, enter or execute. */
  readonly restricted: readonly Restriction[];
}

/** Makes an image's root folder at `scratch/root`: from the store if that has it unchanged, or else from its layers. */
export async function makeRoot(
  layers: readonly Layer[],
  origin: () => Promise<Origin>,
  scratch: string,
  io: ArtifactContext,
): Promise<{ readonly folder: string; readonly contents: RootContents }> {
  const folder = join(scratch, 'root');
  const store = openStore(io);
  const key = JSON.stringify(['oci root', 1, layers.map(({ digest, diffId }) => [digest, diffId])]);
  const stored = store?.read<RootContents>(key);
  if (stored && isIntact(stored) && place(stored, folder)) return { folder, contents: stored.data };
  store?.remove(key);
  removeFolder(folder);
  const unpacked = await unpack(layers, await origin(), scratch, io);
  if (!place(unpacked, folder))
    throw new PlugproofError('not-written', 'its files could not be written', {
      hint: 'Set TMPDIR to a writable folder that has room, on a disk where letter case counts',
    });
  if (store) await keep(unpacked, key, store);
  removeFolder(unpacked.folder);
  return { folder, contents: unpacked.data };
}

async function unpack(layers: readonly Layer[], origin: Origin, scratch: string, io: ArtifactContext) {
  const [all, kept] = [join(scratch, 'all'), join(scratch, 'kept')];
  for (const folder of [all, kept]) writing(scratch, () => mkdirSync(folder));
  const unpacker = new Unpacker(all);
  try {
    await readLayers(origin, layers, io, (what) => {
      io.progress?.({ type: 'step', message: `unpacking ${what} of ${layers.length}` });
      return unpacker.nextLayer(what);
    });
  } finally {
    unpacker.close();
  }
  const { data, contents } = listTree(unpacker);
  for (const [index, { number }] of contents.entries())
    writing(scratch, () => renameSync(storedPath(all, number), storedPath(kept, index)));
  removeFolder(all);
  return { folder: kept, data };
}

function listTree({ tree }: Unpacker): { data: RootContents; contents: Content[] } {
  const firsts = new Map<Content, string>();
  const folders: string[] = [];
  const links: [string, string][] = [];
  const hardLinks: [string, string][] = [];
  const restricted: Restriction[] = [];
  const restrict = (path: string, { mode, uid, gid }: Ownership, isFolder: boolean) => {
    const needed = isFolder ? 0o111 : unpackedMode(mode) & 0o555;
    if ((mode & needed) !== needed) restricted.push({ path, mode, uid, gid, isFolder });
  };
  for (const [path, node] of tree.entries()) {
    if ('link' in node) links.push([path, node.link]);
    else if ('children' in node) {
      folders.push(path);
      if (node.ownership) restrict(path, node.ownership, true);
    } else {
      const first = firsts.get(node.content);
      if (first === undefined) firsts.set(node.content, path);
      else hardLinks.push([path, first]);
      restrict(path, node.content, false);
    }
  }
  const files = Array.from(firsts, ([{ mode, sha256, mtime, size }, path]) => ({
    path,
    mode: unpackedMode(mode),
    sha256,
    mtime,
    size,
  }));
  return { data: { folders, files, hardLinks, links, restricted }, contents: [...firsts.keys()] };
}

/** Symbolic links come last, so nothing is ever written through one. */
function place(entry: Entry<RootContents>, to: string): boolean {
  const { files, hardLinks, links } = entry.data;
  if (!placeFiles(entry, to, () => true)) return false;
  try {
    for (const { path, mtime } of files) utimesSync(join(to, path), mtime, mtime);
    for (const [path, first] of hardLinks) linkSync(join(to, first), join(to, path));
    for (const [path, text] of links) symlinkSync(text, join(to, path));
    return true;
  } catch {
    return false;
  }
}

async function keep({ folder, data }: Entry<RootContents>, key: string, store: Store): Promise<void> {
  const files = data.files.map((file, index) => ({ ...file, path: String(index) }));
  await store.write(key, async (draft) => {
    if (!placeFiles({ folder, data: { folders: [], files } }, draft, () => true))
      throw new Error('the store has no room');
    return { data, bytes: files.reduce((sum, { size }) => sum + size, 0) };
  });
  store.trim();
}

export function restrictionsOn(path: string, contents: RootContents): Restriction[] | undefined {
  const links = new Map(contents.links);
  const visited = new Set<string>();
  const found = resolveInRoot(path, (names) => {
    visited.add(names.join('/'));
    return links.get(names.join('/'));
  })?.join('/');
  const paths = [
    ...contents.files.map((file) => file.path),
    ...contents.hardLinks.map(([name]) => name),
    ...contents.folders,
  ];
  return found !== undefined && paths.includes(found)
    ? contents.restricted.filter((each) => visited.has(each.path))
    : undefined;
}
