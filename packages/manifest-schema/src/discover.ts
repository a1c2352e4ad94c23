import { compareText, type HostId, type Snapshot } from '@plugproof/core';
import { isFixture, isTemplate } from './fixtures.ts';
import { HOST_LIST } from './hosts/index.ts';
import { readListings } from './listings.ts';
import type { Candidate, Format, Listing, ReadInput } from './model.ts';
import { ownsSkill } from './ownership.ts';
import { baseName, parentOf } from './paths.ts';
import type { Reader } from './reader.ts';
import { READERS } from './readers.ts';
import { isPluginFormat } from './traits.ts';

export interface FindOptions {
  readonly origin: ReadInput['origin'];
  /** The target is this one file at the root of the tree. */
  readonly file?: string;
  readonly onlyHosts?: readonly HostId[];
}

interface Found {
  readonly formats: Set<Format>;
  readonly listings: Listing[];
}

/** Every plugin, marketplace, skill and server package in a tree, less test fixtures; ordered by folder. */
export function findCandidates(tree: Snapshot, { origin, file, onlyHosts }: FindOptions): Candidate[] {
  if (file !== undefined) {
    const reader = READERS.find((row) => row.detectFile?.(tree, file));
    return reader ? [{ dir: '', formats: [reader.format], listings: [], file }] : [];
  }
  const found = new Map<string, Found>();
  const add = (dir: string, format: Format): Found => {
    const entry = found.get(dir) ?? { formats: new Set(), listings: [] };
    found.set(dir, entry);
    entry.formats.add(format);
    return entry;
  };
  for (const { dir, marker, reader } of markersIn(tree)) {
    if (reader.detect?.(tree, dir, origin) === false) continue;
    add(dir, reader.format);
    const listedAs = HOST_LIST.find(({ marketplace }) => marketplace === reader)?.plugin?.format;
    if (!listedAs) continue;
    for (const [plugin, listing] of readListings(tree, dir, marker, reader.format))
      add(plugin, listedAs).listings.push(listing);
  }
  const bare = isPlugin(found.get('')) ? undefined : READERS.find((reader) => reader.detectBare?.(tree, onlyHosts));
  if (bare) add('', bare.format);
  dropOwnedParts(tree, found);
  // Whatever lies within an archive's package is a part of it.
  const isOnePackage = origin === 'archive' && found.has('');
  return [...found]
    .filter(([dir, { formats }]) => formats.size > 0 && (dir === '' || !isOnePackage))
    .sort(([a], [b]) => compareText(a, b))
    .map(([dir, { formats, listings }]) => ({
      dir,
      formats: [...new Set(READERS.map((row) => row.format))].filter((format) => formats.has(format)),
      listings,
    }));
}

function* markersIn(tree: Snapshot): Generator<{ dir: string; marker: string; reader: Reader }> {
  const byName = new Map<string, { marker: string; reader: Reader }[]>();
  for (const reader of READERS) {
    for (const marker of reader.markers)
      byName.set(baseName(marker), [...(byName.get(baseName(marker)) ?? []), { marker, reader }]);
  }
  for (const { path, kind } of tree.files) {
    const markers = byName.get(baseName(path));
    if (!markers) continue;
    for (const { marker, reader } of markers) {
      if (path !== marker && !path.endsWith(`/${marker}`)) continue;
      const dir = path.slice(0, Math.max(0, path.length - marker.length - 1));
      // What lies in a host's dot folder belongs to the package above it.
      if (/(?:^|\/)\.(?:\w+-plugin|plugin|github\/plugin)$/.test(dir)) continue;
      // A linked skill is a second name for a file that is judged where it lies.
      const isAlias = reader.format === 'skill' && kind === 'symlink' && isElsewhere(tree.resolve(path), dir);
      if (!isAlias && !isFixture(dir) && !isTemplate(tree, dir, path)) yield { dir, marker, reader };
    }
  }
}

const isElsewhere = (real: string | undefined, dir: string): boolean =>
  real !== undefined && dir !== '' && !real.startsWith(`${dir}/`);

const isPlugin = (found: Found | undefined): boolean => found !== undefined && [...found.formats].some(isPluginFormat);

/** A plugin's skills and server file, and a skill's sample skills, are parts of it and not targets. */
function dropOwnedParts(tree: Snapshot, found: ReadonlyMap<string, Found>): void {
  const owners = new Map<string, (folder: string) => boolean>();
  for (const [dir, entry] of found) {
    if (isPlugin(entry)) {
      owners.set(dir, ownsSkill(tree, dir, entry.listings));
      entry.formats.delete('client-config');
    } else if (entry.formats.has('skill')) {
      owners.set(dir, (folder) => /^(?:assets|references?|templates?|examples?|resources)\//.test(folder));
    }
  }
  for (const [dir, { formats }] of found) {
    if (!formats.has('skill')) continue;
    for (let above = dir; ; above = parentOf(above)) {
      if (owners.get(above)?.(dir.slice(above === '' ? 0 : above.length + 1))) formats.delete('skill');
      if (above === '') break;
    }
  }
}
