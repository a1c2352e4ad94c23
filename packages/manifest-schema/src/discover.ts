import { compareText, type HostId, type Snapshot } from '@plugproof/core';
import { isFixture, isTemplate } from './fixtures.ts';
import { isProject } from './formats/project/detect.ts';
import { HOST_LIST } from './hosts/index.ts';
import { peekJson } from './json-file.ts';
import { readListings } from './listings.ts';
import type { Candidate, Format, ReadInput } from './model.ts';
import { ownsSkill } from './ownership.ts';
import { baseName, foldersAbove, joinPath, pathFrom } from './paths.ts';
import type { Reader } from './reader.ts';
import { READERS } from './readers.ts';
import { type Folders, type Found, isInnerMarketplace, isPlugin, unlistedFolders } from './unlisted.ts';

export interface FindOptions {
  readonly origin: ReadInput['origin'];
  /** The target is this one file at the root of the tree. */
  readonly file?: string;
  readonly onlyHosts?: readonly HostId[];
  /** A folder that the user named, which is a target whatever the manifests above it list. */
  readonly named?: string;
}

/**
 * Every plugin, marketplace, skill and server package in a tree, ordered by folder. Test fixtures are passed over, and
 * what the tree's own manifests do not list is only named, in `unlisted`.
 */
export function findCandidates(tree: Snapshot, { origin, file, onlyHosts, named }: FindOptions): Candidate[] {
  if (file !== undefined) {
    const reader = READERS.find((row) => row.detectFile?.(tree, file));
    return reader ? [{ dir: '', formats: [reader.format], listings: [], file }] : [];
  }
  const found = new Map<string, Found>();
  const marketplaces: Marker[] = [];
  for (const marker of markersIn(tree)) {
    const { dir, reader } = marker;
    if (reader.detect?.(tree, dir, origin) === false) continue;
    if (reader.kind !== 'marketplace') add(found, dir, reader.format);
    else if (!isOtherIndex(tree, marker)) marketplaces.push(marker);
  }
  const inner = addMarketplaces(tree, found, marketplaces, named);
  const bare = isPlugin(found.get('')) ? undefined : READERS.find((reader) => reader.detectBare?.(tree, onlyHosts));
  if (bare) add(found, '', bare.format);
  dropOwnedParts(tree, found);
  if (origin === 'folder' && isProject(tree, found)) add(found, '', 'project');
  // Whatever lies within an archive's package is a part of it.
  if (origin === 'archive' && found.has('')) return candidatesOf(found, (dir) => dir === '', []);
  const unlisted = unlistedFolders(tree, found);
  if (named !== undefined) unlisted.delete(named);
  return candidatesOf(found, (dir) => !unlisted.has(dir), [...unlisted, ...inner]);
}

function add(found: Map<string, Found>, dir: string, format: Format): Found {
  const entry = found.get(dir) ?? { formats: new Set(), listings: [], lists: new Set(), otherEntries: [] };
  found.set(dir, entry);
  entry.formats.add(format);
  return entry;
}

/** Adds the marketplaces and the plugins that they list. It returns the files of those that no host reads. */
function addMarketplaces(tree: Snapshot, found: Map<string, Found>, markers: Marker[], named?: string): string[] {
  const inner: string[] = [];
  for (const { dir, marker, reader } of markers.sort((a, b) => a.dir.length - b.dir.length)) {
    const listedAs = HOST_LIST.find(({ marketplace }) => marketplace === reader)?.plugin?.format ?? reader.format;
    if (dir !== named && isInnerMarketplace(found, dir, listedAs)) {
      inner.push(joinPath(dir, marker));
      continue;
    }
    const { lists, otherEntries } = add(found, dir, reader.format);
    const { local, others } = readListings(tree, dir, marker, reader.format);
    for (const [plugin, listing] of local) add(found, plugin, listedAs).listings.push(listing);
    for (const entry of others) otherEntries.push(entry);
    if (local.length > 0) lists.add(listedAs);
  }
  return inner;
}

/** A file deep in a repository that has a marketplace's name and none of its keys is some tool's own list. */
function isOtherIndex(tree: Snapshot, { dir, marker }: Marker): boolean {
  const keys = dir === '' ? [] : Object.keys(peekJson(tree, joinPath(dir, marker)).object ?? {});
  return keys.length > 0 && !keys.some((key) => ['name', 'owner', 'plugins'].includes(key));
}

/** Each unlisted path goes to the plugin that it ships with, or else to the nearest package above it. */
function candidatesOf(found: Folders, isTarget: (dir: string) => boolean, unlisted: readonly string[]): Candidate[] {
  const targets = new Map([...found].filter(([dir, { formats }]) => formats.size > 0 && isTarget(dir)));
  const below = new Map<string, string[]>();
  for (const path of unlisted.toSorted(compareText)) {
    const above = foldersAbove(path).filter((dir) => targets.has(dir));
    const owner = above.find((dir) => isPlugin(targets.get(dir))) ?? above[0] ?? '';
    const paths = below.get(owner) ?? [];
    below.set(owner, paths);
    paths.push(pathFrom(owner, path));
  }
  const order = [...new Set(READERS.map((row) => row.format))];
  return [...targets]
    .sort(([a], [b]) => compareText(a, b))
    .map(([dir, { formats, listings }]) => ({
      dir,
      formats: order.filter((format) => formats.has(format)),
      listings,
      ...(below.has(dir) && { unlisted: below.get(dir) }),
    }));
}

interface Marker {
  readonly dir: string;
  readonly marker: string;
  readonly reader: Reader;
}

function* markersIn(tree: Snapshot): Generator<Marker> {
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

/** A plugin's skills and server file, and a skill's sample skills, are parts of it and not targets. */
function dropOwnedParts(tree: Snapshot, found: Folders): void {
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
    if ([dir, ...foldersAbove(dir)].some((above) => owners.get(above)?.(pathFrom(above, dir)))) formats.delete('skill');
  }
}
