import { readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { SANDBOX_ID } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import type { Machine } from './machine.ts';
import { ancestors, statOf } from './paths.ts';
import type { TempFolder } from './temp-folder.ts';

export interface Bind {
  readonly source: string;
  readonly target: string;
  /** The path on the machine, when `source` is itself a bind of it. */
  readonly stagedFrom?: string;
  /** Shown through a read-only overlay, not a bind mount. See `sockets.ts`. */
  readonly overlay?: boolean;
  readonly writable?: boolean;
}

const MAX_ENTRIES = 1000;

/** Whether the sandbox's user has these permission bits on a path. */
export function permits(path: string, bits: number): boolean {
  const { uid, mode } = statOf(path) ?? { uid: 0, mode: 0 };
  return ((uid === SANDBOX_ID ? mode >> 6 : mode) & bits) === bits;
}

/** Whether the sandbox's user can get to this path. */
export const isReachable = (path: string): boolean => ancestors(path).every((folder) => permits(folder, 1));

/** The binds that show these real paths, which are given parents first. */
export function bindsFor(paths: readonly string[], machine: Machine, temp: TempFolder, asOtherUser: boolean): Bind[] {
  return paths.flatMap((path, index) => {
    if (machine.isWritable(path)) return { source: path, target: path, writable: true };
    if (!asOtherUser) return { source: path, target: path };
    const binds = openToSandboxUser(path, temp, `open/${index}`);
    return binds.filter(({ target }) => target === path || !paths.includes(target));
  });
}

/**
 * Root's `mkdtemp` folders are closed to the sandbox's user. The caller chose to show this one, so an open stand-in
 * takes its place and its entries are bound into that. They keep their own permissions.
 */
function openToSandboxUser(path: string, temp: TempFolder, name: string): Bind[] {
  if (!statOf(path)?.isDirectory() || permits(path, 5)) return [{ source: path, target: path }];
  const entries = readdirSync(path, { withFileTypes: true });
  if (entries.length > MAX_ENTRIES) {
    const remedy = 'Make the folder readable by others (chmod o+rx).';
    throw new SandboxError('invalid-option', `The sandbox's user cannot read ${path}`, { remedy });
  }
  const binds = [{ source: temp.folder(name), target: path }];
  for (const entry of entries) {
    const [source, standIn] = [join(path, entry.name), join(name, entry.name)];
    if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), join(temp.path, standIn));
    else if (entry.isDirectory()) temp.folder(standIn);
    else if (entry.isFile()) temp.file(standIn);
    if (entry.isDirectory() || entry.isFile()) binds.push({ source, target: source });
  }
  return binds;
}
