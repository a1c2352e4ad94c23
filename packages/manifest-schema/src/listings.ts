import { posix } from 'node:path';
import { isObject, type Snapshot } from '@plugproof/core';
import { Field } from './field.ts';
import { peekJson } from './json-file.ts';
import type { Format, Listing } from './model.ts';
import { inside, joinPath } from './paths.ts';

/** The field that holds an entry's folder, when the plugin is in the marketplace's own repository. */
export function localSource(entry: Field): Field | undefined {
  const source = entry.get('source');
  const path = source.get('source').value === 'local' ? source.get('path') : source;
  return path.text === undefined ? undefined : path;
}

/** Codex takes the git URL `./` for the marketplace's own repository. With a `ref` or `sha`, that is other code than this. */
export function folderInOwnRepository(source: Field): string | undefined {
  const isPinned = source.get('ref').present || source.get('sha').present;
  return source.get('url').text === './' && !isPinned ? `./${source.get('path').text ?? ''}` : undefined;
}

/** The folder that a local source names, from the marketplace's root. */
export function sourceFolder(marketplace: Field, source: string): string | undefined {
  const base = source.startsWith('.') ? '' : (marketplace.get('metadata', 'pluginRoot').text ?? '');
  return inside(source, base);
}

export interface Entries {
  /** Each with its plugin's folder in the tree. */
  readonly local: [string, Listing][];
  /** Those that are fetched, or whose path names no folder. */
  readonly others: Field[];
}

/** The entries of the marketplace file `marker` in `dir`. */
export function readListings(tree: Snapshot, dir: string, marker: string, format: Format): Entries {
  const file = joinPath(dir, marker);
  const marketplace = peekJson(tree, file);
  const entries: Entries = { local: [], others: [] };
  for (const entry of marketplace.get('plugins').items()) {
    if (!isObject(entry.value)) continue;
    const source = localSource(entry)?.text ?? folderInOwnRepository(entry.get('source'));
    const folder = source ? sourceFolder(marketplace, source) : undefined;
    const real = folder === undefined ? undefined : tree.resolve(joinPath(dir, folder));
    if (real === undefined || !tree.list(real)) entries.others.push(entry);
    else {
      const at = { file: posix.relative(`/${real}`, `/${file}`), pointer: entry.pointer };
      entries.local.push([real, { format, entry: entry.value, at }]);
    }
  }
  return entries;
}

export const listingField = ({ entry, at }: Listing): Field => new Field(entry, at.file, at.pointer);
