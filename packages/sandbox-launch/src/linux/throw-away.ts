import { lstatSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { orUndefined, SandboxError } from '../errors.ts';
import type { Bind } from '../machine/binds.ts';
import type { Machine } from '../machine/machine.ts';
import { isInside, isInsideAny, namesIn, realPathOf } from '../machine/paths.ts';
import { quoteAll } from '../shell.ts';
import { OWN_FOLDER, type SandboxLayout } from './layout.ts';
import { splitTree, type TreeParts } from './split-tree.ts';

const MAX_COPIED_FILES = 2000;
const PAGE = 4096;

/** The real path of one that may not exist yet. */
const realPathToBe = (path: string): string => realPathOf(path) ?? join(realPathToBe(dirname(path)), basename(path));

/** The real paths of the folders that the caller wants thrown away. A link cannot lead one out of the mounts. */
export function throwAwayFolders(paths: readonly string[], machine: Machine): string[] {
  return paths.map((path) => {
    const real = realPathToBe(resolve(path));
    if (!isInsideAny(real, machine.realMounts) || machine.isWritable(real))
      throw new SandboxError('invalid-option', `The throw-away folder ${path} is not in a read-only mount`);
    if (orUndefined(() => lstatSync(real))?.isDirectory() === false)
      throw new SandboxError('invalid-option', `The throw-away folder ${path} is not a folder`);
    return real;
  });
}

/** Splits each bind that has one of these folders in it. */
export function makeRoomFor(scratch: readonly string[], binds: readonly Bind[]): TreeParts {
  const parts = binds.map((bind): TreeParts => {
    if (bind.writable || !scratch.some((folder) => isInside(folder, bind.target))) return { binds: [bind], links: [] };
    const replaced = binds.map(({ target }) => target);
    return splitTree(bind.target, {
      replaced,
      scratch,
      folderAt: (path) => bind.source + path.slice(bind.target.length),
    });
  });
  return { binds: parts.flatMap((part) => part.binds), links: parts.flatMap((part) => part.links) };
}

type Room = { bytes: number; files: number };

/** What is left after a copy of this tree, if that fits. */
function roomAfter(tree: string, { bytes, files }: Room): Room | undefined {
  const fits = (path: string): boolean => {
    const stats = orUndefined(() => lstatSync(path));
    bytes -= Math.ceil((stats?.size ?? 0) / PAGE) * PAGE;
    if (--files < 0 || bytes < 0) return false;
    return !stats?.isDirectory() || namesIn(path).every((name) => fits(`${path}/${name}`));
  };
  return fits(tree) ? { bytes, files } : undefined;
}

/** Where the entries that a scratch folder starts with are shown, to be copied from there. */
export const seedFolder = (folder: string, folders: readonly string[]): string =>
  `${OWN_FOLDER}/seed/${folders.indexOf(folder)}`;

/** Moves the read-only binds within these scratch folders to their seed folders, until a quarter of each would be full. */
export function seed(folders: readonly string[], binds: readonly Bind[], scratchBytes: number): Bind[] {
  const rooms = new Map(folders.map((folder) => [folder, { bytes: scratchBytes / 4, files: MAX_COPIED_FILES }]));
  const innermostFirst = folders.toSorted().reverse();
  const copied: string[] = [];
  return binds.map((bind) => {
    const folder = innermostFirst.find((each) => isInside(bind.target, each));
    const room = folder && rooms.get(folder);
    if (!folder || !room || bind.writable) return bind;
    // What lies over a part of an entry goes where that entry goes.
    const isCover = binds.some(({ target }) => target !== bind.target && isInside(bind.target, target));
    const left = isCover ? isInsideAny(bind.target, copied) && room : roomAfter(bind.source, room);
    if (!left) return bind;
    rooms.set(folder, left);
    copied.push(bind.target);
    return { ...bind, target: seedFolder(folder, folders) + bind.target.slice(folder.length) };
  });
}

/** For the waiting shell. A file that the sandbox's user cannot read is left out. */
export function copySeedsCommand({ seeded, binds, program }: SandboxLayout): string {
  const orders = seeded.flatMap((folder) => {
    const from = seedFolder(folder, seeded);
    const copies = binds.flatMap(({ target }) => (isInside(target, from) ? folder + target.slice(from.length) : []));
    if (copies.length === 0) return [];
    return [
      [...program('cp'), '-RP', `${from}/.`, folder],
      [...program('chmod'), '-R', 'u+w', ...copies],
    ];
  });
  return orders.map((order) => `${quoteAll(order)} 2>/dev/null || :\n`).join('');
}
