import { basename, sep } from 'node:path';
import type { Staged } from '@plugproof/artifact';
import { PLACES } from '@plugproof/core';
import { literalPattern, type Word } from '@plugproof/core/internal';
import type { Scratch } from '@plugproof/sandbox-launch';

/** All that a launch needs to know of installed code. */
export interface Placed {
  readonly parts: readonly Pick<Staged, 'root' | 'mounts' | 'image'>[];
  readonly program?: Word;
}

/** A working folder that is a whole home is not mounted. */
export const mountedRoot = (part: Placed['parts'][number] | undefined): string | undefined =>
  part?.mounts.some((mount) => part.root === mount || part.root.startsWith(mount + sep)) ? part.root : undefined;

/** Makes a function that takes this machine's folders out of a text, so that reports and digests are the same anywhere. */
export function localPathStripper(parts: readonly Staged[], scratch?: Scratch): (text: string) => string {
  const names = new Map<string, string>();
  for (const mount of parts.flatMap((part) => part.mounts))
    names.set(
      mount,
      `<${parts.some((part) => part.tarball || part.root.startsWith(`${mount}/`)) ? 'install' : basename(mount)}>`,
    );
  for (const [index, root] of parts.map(mountedRoot).entries()) {
    if (root) names.set(root, index === 0 ? PLACES.package : '<launched>');
  }
  if (scratch) names.set(scratch.work, PLACES.project);
  const spellings = new Map(
    [...names].flatMap(([path, name]) => [[path, name] as const, [encodeURI(path), name] as const]),
  );
  if (spellings.size === 0) return (text) => text;
  const paths = [...spellings.keys()].sort((a, b) => b.length - a.length).map(literalPattern);
  const pattern = new RegExp(`(?:file://|(?<![\\w.~-]))(${paths.join('|')})(?![\\w-])`, 'g');
  return (text) =>
    withoutCutPaths(
      text.replace(pattern, (_, path: string) => spellings.get(path) ?? path),
      [...spellings.keys()],
    );
}

/** A shorter start of a path, such as `/tmp/`, is the same on every machine. */
const MIN_PREFIX_LENGTH = 6;

/** A quotation that was cut short may end in the first part of a folder's path. */
function withoutCutPaths(text: string, paths: readonly string[]): string {
  if (!text.includes('…')) return text;
  return text.replace(/([^…]*)…/gy, (whole, before: string) => {
    for (const path of paths) {
      const start = before.lastIndexOf(path.slice(0, MIN_PREFIX_LENGTH));
      if (start !== -1 && path.startsWith(before.slice(start))) return `${before.slice(0, start)}…`;
    }
    return whole;
  });
}
