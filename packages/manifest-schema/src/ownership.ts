import type { Snapshot } from '@plugproof/core';
import { peekJson } from './json-file.ts';
import { listingField } from './listings.ts';
import type { Listing } from './model.ts';
import { inside, joinPath, parentOf } from './paths.ts';
import { FOLDER_MANIFESTS } from './traits.ts';

const USUAL_FOLDERS = ['skills', 'commands', ...FOLDER_MANIFESTS.map(parentOf)];
/** Copilot takes the paths of skills from these too. */
const OTHER_MANIFESTS = ['plugin.json', '.plugin/plugin.json'];

/** Whether a skill's folder, given from the plugin's, is one of the plugin's own and so no target by itself. */
export function ownsSkill(tree: Snapshot, dir: string, listings: readonly Listing[]): (folder: string) => boolean {
  let declared: string[] | undefined;
  return (folder) => {
    if (folder === '' || USUAL_FOLDERS.some((usual) => `${folder.toLowerCase()}/`.startsWith(`${usual}/`))) return true;
    declared ??= [
      ...[...FOLDER_MANIFESTS, ...OTHER_MANIFESTS].map((file) => peekJson(tree, joinPath(dir, file))),
      ...listings.map(listingField),
    ]
      .flatMap((manifest) => manifest.get('skills').oneOrMany())
      .flatMap(({ text }) => (text && inside(text)) ?? []);
    return declared.some((root) => (root === '' ? !folder.includes('/') : `${folder}/`.startsWith(`${root}/`)));
  };
}
