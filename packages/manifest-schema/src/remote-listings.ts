import { isObject, type Snapshot } from '@plugproof/core';
import type { Field } from './field.ts';
import { HOST_LIST } from './hosts/index.ts';
import { peekJson } from './json-file.ts';
import { REMOTE_ADDRESS } from './marketplace.ts';
import type { Candidate, Format, Listing } from './model.ts';
import { inside, joinPath } from './paths.ts';

/** A marketplace's entry for a plugin that is kept in another repository, or in a package. */
export interface RemoteListing {
  readonly name: string;
  /** Where it is kept, as a TARGET argument. */
  readonly argument: string;
  /** The plugin's folder there. */
  readonly dir: string;
  /** The format that the marketplace's host reads it as. */
  readonly format: Format;
  /** Its `at.file` is from the marketplace's folder. */
  readonly listing: Listing;
}

/** The entries that can be fetched, of each marketplace in a candidate's folder. */
export function remoteListings(tree: Snapshot, { dir: root, formats }: Candidate): RemoteListing[] {
  return HOST_LIST.flatMap(({ marketplace, plugin }) => {
    if (!marketplace || !formats.includes(marketplace.format)) return [];
    const format = plugin?.format ?? marketplace.format;
    return marketplace.markers.flatMap((file) =>
      peekJson(tree, joinPath(root, file))
        .get('plugins')
        .items()
        .flatMap((entry): RemoteListing[] => {
          const source = entry.get('source');
          const [argument, dir] = [argumentOf(source), inside(source.get('path').text ?? '.', '')];
          if (!argument || dir === undefined || !isObject(entry.value)) return [];
          const listing = { format: marketplace.format, entry: entry.value, at: { file, pointer: entry.pointer } };
          return [{ name: entry.get('name').text ?? entry.name, argument, dir, format, listing }];
        }),
    );
  });
}

const LOCAL_PATH = /^\.{0,2}[/\\]/;

function argumentOf(source: Field): string | undefined {
  if (source.text !== undefined) return REMOTE_ADDRESS.test(source.text) ? `git+${source.text}` : undefined;
  const text = (key: string) => source.get(key).text;
  const ref = text('sha') ?? text('ref');
  const inGit = (place: string | undefined) =>
    place && !LOCAL_PATH.test(place)
      ? `${REMOTE_ADDRESS.test(place) ? 'git+' : 'github:'}${place}${ref ? `#${ref}` : ''}`
      : undefined;
  switch (text('source')) {
    case 'github':
      return inGit(text('repo'));
    case 'url':
    case 'git-subdir':
      return inGit(text('url'));
    case 'npm':
      // A registry that the entry names is never asked, and the user's own may hold something else under that name.
      return text('registry') ? undefined : text('package') && `npm:${text('package')}@${text('version') ?? 'latest'}`;
    default:
      return undefined;
  }
}
