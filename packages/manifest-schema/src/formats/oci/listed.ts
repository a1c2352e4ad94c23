import { Field } from '../../field.ts';
import type { Located, Target } from '../../model.ts';
import { parseEntry } from '../server-json/entry.ts';
import { isStamp } from '../server-json/versions.ts';

export interface ListedImages {
  /** The entry's own, which each image must name back. */
  readonly name: Located<string>;
  readonly identifiers: readonly Located<string>[];
}

/** The images in a target's server.json, if it has any. */
export function imagesListedBy({ readings }: Target): ListedImages | undefined {
  const { manifest, name } = readings.find(({ format }) => format === 'server-json') ?? {};
  if (!manifest || !name || isStamp(name.value)) return undefined;
  const identifiers = parseEntry(new Field(manifest.value, manifest.file))
    .packages.filter(({ registryType }) => registryType === 'oci')
    .flatMap(({ field }) => field.get('identifier').located ?? []);
  return identifiers.length > 0 ? { name, identifiers } : undefined;
}
