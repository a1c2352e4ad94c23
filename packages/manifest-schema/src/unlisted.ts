import type { Snapshot } from '@plugproof/core';
import type { Field } from './field.ts';
import { isCopyFolder, isProjectSkill } from './fixtures.ts';
import { peekJson } from './json-file.ts';
import type { Format, Listing } from './model.ts';
import { foldersAbove, inside, joinPath, parentOf, pathFrom } from './paths.ts';
import { FOLDER_MANIFESTS, isPluginFormat } from './traits.ts';

/** What discovery knows of one folder. */
export interface Found {
  readonly formats: Set<Format>;
  readonly listings: Listing[];
  /** The plugin formats for which a marketplace in this folder lists plugins of its own repository. */
  readonly lists: Set<Format>;
  /** The entries of those marketplaces that lead to no folder here. */
  readonly otherEntries: Field[];
}

export type Folders = ReadonlyMap<string, Found>;

export const isPlugin = (found: Found | undefined): boolean => formatsOf(found).some(isPluginFormat);

const formatsOf = (found: Found | undefined): Format[] => [...(found?.formats ?? [])];

/** Where a plugin's repository keeps further plugins, which a marketplace elsewhere may list. */
const OTHER_PLUGINS = /^(?:[\w.-]*plugins?|packages|extensions|integrations)(?:\/|$)/;

/** The marketplaces and plugins above a folder. Each says what ships, for the plugin formats in `covers`. */
function manifestsAbove(folders: Folders, dir: string): { path: string; covers: Format[]; found: Found }[] {
  return foldersAbove(dir).flatMap((above) => {
    const found = folders.get(above);
    if (!found || (found.lists.size === 0 && !isPlugin(found))) return [];
    const path = pathFrom(above, dir);
    return [{ path, found, covers: [...found.lists, ...(OTHER_PLUGINS.test(path) ? [] : found.formats)] }];
  });
}

/** A host reads the marketplace that it is given, and none that comes along in a plugin or in a copy. */
export const isInnerMarketplace = (folders: Folders, dir: string, listsFormat: Format): boolean =>
  manifestsAbove(folders, dir).some(({ path, covers }) => covers.includes(listsFormat) || isCopyFolder(path)) ||
  (dir !== '' && [dir, ...foldersAbove(dir).slice(0, -1)].some((at) => isListedFromAbove(folders.get(at))));

const isListedFromAbove = (found: Found | undefined): boolean =>
  found?.listings.some(({ at }) => at.file.startsWith('../')) ?? false;

/** The folders whose packages reach no user, going by the marketplaces and manifests above them. */
export function unlistedFolders(tree: Snapshot, folders: Folders): Set<string> {
  const unlisted = new Set<string>();
  for (const [dir, found] of folders) {
    if (found.formats.size > 0 && found.listings.length === 0 && isUnlisted(tree, folders, dir)) unlisted.add(dir);
  }
  if (unlisted.size === 0) return unlisted;
  const linked = linkedFromPlugins(tree, (dir) => isPlugin(folders.get(dir)) && !unlisted.has(dir));
  const holdsLinked = new Set([...linked].flatMap(foldersAbove));
  const isLinked = (dir: string) => holdsLinked.has(dir) || [dir, ...foldersAbove(dir)].some((at) => linked.has(at));
  return new Set([...unlisted].filter((dir) => !isLinked(dir)));
}

function isUnlisted(tree: Snapshot, folders: Folders, dir: string): boolean {
  const formats = formatsOf(folders.get(dir));
  const above = manifestsAbove(folders, dir);
  if (formats.every((format) => format === 'skill')) {
    if (isProjectSkill(dir) && isPackage(folders.get(''))) return true;
    // Installers of skills take them from a repository's `skills` folder, with no manifest.
    return above.some(({ path }) => !path.startsWith('skills/') || isCopyFolder(parentOf(path)));
  }
  if (above.some(({ path, found }) => found.otherEntries.some((entry) => hasPath(entry, path)))) return false;
  if (above.some(({ path }) => isCopyFolder(path))) return true;
  // A server package or a bundle is published by other means.
  if (!formats.every(isPluginFormat) || !above.some(({ covers }) => formats.some((one) => covers.includes(one))))
    return false;
  // An entry may fetch this very plugin from npm or git, or may have a mistake in its path.
  const names = FOLDER_MANIFESTS.flatMap((file) => peekJson(tree, joinPath(dir, file)).get('name').text ?? []);
  return !above.some(({ found }) => found.otherEntries.some((entry) => names.includes(entry.get('name').text ?? '')));
}

const isPackage = (found: Found | undefined): boolean =>
  formatsOf(found).some((format) => !['skill', 'client-config', 'project'].includes(format));

const hasPath = (entry: Field, path: string): boolean => inside(entry.get('source', 'path').text ?? '..') === path;

/** What the links that leave a plugin lead to. Some hosts copy that into the plugin. */
function linkedFromPlugins(tree: Snapshot, ships: (dir: string) => boolean): Set<string> {
  const linked = new Set<string>();
  for (const { path, kind } of tree.files) {
    const real = kind === 'symlink' ? tree.resolve(path) : undefined;
    if (real === undefined) continue;
    const plugin = foldersAbove(path).find(ships);
    if (plugin && !`${real}/`.startsWith(`${plugin}/`)) linked.add(real);
  }
  return linked;
}
