// A read-only mount does not stop `connect`, so a Unix socket in a mounted folder would lead out of the sandbox.

import { readdirSync } from 'node:fs';
import { orUndefined } from '../errors.ts';
import { parseMounts, readProc } from '../linux/proc.ts';
import { type Bind, permits } from './binds.ts';
import type { Machine } from './machine.ts';
import { ancestors, isInside, isInsideAny, statOf } from './paths.ts';
import type { TempFolder } from './temp-folder.ts';

/**
 * An overlay has inodes of its own, so no socket or FIFO seen through it leads anywhere, whenever and however it was
 * made. The kernel refuses an overlay of a folder that has other mounts below it.
 */
export function withOverlays(binds: readonly Bind[], machine: Machine): Bind[] {
  const points = parseMounts(readProc('/proc/self/mountinfo') ?? '').map(({ target }) => target);
  const suits = ({ source, target, writable }: Bind) =>
    !writable &&
    source === target &&
    isInsideAny(source, machine.realMounts) &&
    statOf(source)?.isDirectory() &&
    !points.some((point) => point !== source && isInside(point, source));
  return binds.map((bind) => (suits(bind) ? { ...bind, overlay: true } : bind));
}

function socketsBelow(folder: string): string[] {
  return (orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    if (entry.isDirectory()) return socketsBelow(`${folder}/${entry.name}`);
    return entry.isSocket() ? `${folder}/${entry.name}` : [];
  });
}

/**
 * Puts an empty file over each socket that no overlay cuts off. The caller's mounts are searched, because the kernel
 * lists a socket only under the name that it was bound with. The system's folders are too large for that.
 */
export function socketCovers(binds: readonly Bind[], machine: Machine, temp: TempFolder): Bind[] {
  if (process.platform !== 'linux') return [];
  const shown = binds
    .filter(({ source, target, overlay }) => source === target && !overlay)
    .map(({ target }) => target);
  const listed = readProc('/proc/net/unix')?.match(/(?<= )\/.*$/gm) ?? [];
  const found = shown
    .filter((path) => isInsideAny(path, machine.realMounts))
    .flatMap((path) => [path, ...socketsBelow(path)]);
  // Below a folder that the sandbox's user cannot enter, a cover is neither needed nor possible.
  const isOpen = (path: string) =>
    process.geteuid?.() !== 0 || ancestors(path).every((folder) => !isInsideAny(folder, shown) || permits(folder, 1));
  return [...new Set([...listed, ...found])]
    .filter((path) => isInsideAny(path, shown) && statOf(path)?.isSocket() && isOpen(path))
    .map((target) => ({ source: temp.file('cover'), target }));
}
