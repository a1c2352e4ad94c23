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

/** The folder that a local source names, from the marketplace's root. */
export function sourceFolder(marketplace: Field, source: string): string | undefined {
  const base = source.startsWith('.') ? '' : (marketplace.get('metadata', 'pluginRoot').text ?? '');
  return inside(source, base);
}

/** The local entries of the marketplace file `marker` in `dir`, each with its plugin's folder in the tree. */
export function readListings(tree: Snapshot, dir: string, marker: string, format: Format): [string, Listing][] {
  const file = joinPath(dir, marker);
  const marketplace = peekJson(tree, file);
  const listings: [string, Listing][] = [];
  for (const entry of marketplace.get('plugins').items()) {
    const source = localSource(entry)?.text;
    const folder = source ? sourceFolder(marketplace, source) : undefined;
    if (folder === undefined || !isObject(entry.value)) continue;
    const path = joinPath(dir, folder);
    const real = path === '' ? '' : tree.resolve(path);
    if (real === undefined || !tree.list(real)) continue;
    const at = { file: posix.relative(`/${real}`, `/${file}`), pointer: entry.pointer };
    listings.push([real, { format, entry: entry.value, at }]);
  }
  return listings;
}

export const listingField = ({ entry, at }: Listing): Field => new Field(entry, at.file, at.pointer);
