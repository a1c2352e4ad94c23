import { lstatSync, readlinkSync } from 'node:fs';
import { SandboxError } from '../errors.ts';
import type { Bind } from '../machine/binds.ts';
import { isInside, namesIn } from '../machine/paths.ts';

export interface TreeParts {
  readonly binds: Bind[];
  readonly links: [link: string, text: string][];
}

export interface Openings {
  /** Paths at which something else will stand. */
  readonly replaced: readonly string[];
  /** Folders that will be scratch, and whose entries are still wanted. */
  readonly scratch: readonly string[];
  /** Where on this machine the folder at a path inside lies. Undefined when there is none. */
  folderAt(target: string): string | undefined;
}

/** bubblewrap takes 9,000 arguments, and an entry needs up to eight. */
const MAX_ENTRIES = 1000;

/**
 * A read-only folder has no room for a new mount point. So each folder on the way to one is made anew in the sandbox's
 * own root, and its entries are shown one by one. No link is ever on the way to a mount point.
 */
export function splitTree(top: string, { replaced, scratch, folderAt }: Openings): TreeParts {
  const parts: TreeParts = { binds: [], links: [] };
  const openings = [...replaced, ...scratch];
  const open = (folder: string) => {
    const from = folderAt(folder);
    for (const name of from ? namesIn(from).sort() : []) {
      const [source, target] = [`${from}/${name}`, `${folder === '/' ? '' : folder}/${name}`];
      const stats = replaced.includes(target) ? undefined : lstatSync(source, { throwIfNoEntry: false });
      if (!stats) continue;
      if (openings.some((opening) => isInside(opening, target))) open(target);
      else if (stats.isSymbolicLink()) parts.links.push([target, readlinkSync(source)]);
      else if (stats.isFile() || stats.isDirectory()) parts.binds.push({ source, target });
      if (parts.binds.length + parts.links.length / 2 > MAX_ENTRIES) {
        throw new SandboxError('invalid-option', `${folder} has too many entries to make a place in it for scratch`);
      }
    }
  };
  open(top);
  return parts;
}
