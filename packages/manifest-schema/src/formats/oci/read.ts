import { IMAGE_CONFIG_FILE, OWNERSHIP_LABEL, parseImageReference } from '@plugproof/core/internal';
import { peekJson } from '../../json-file.ts';
import type { ReadInput, Reading, Server } from '../../model.ts';
import { baseName } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { readingOf } from '../../reader.ts';
import { shortName } from '../server-json/servers.ts';

/** An image is one server, which its entrypoint starts. Nothing declares how, as with the bin of a package. */
export function readImage({ files, imageReference = '' }: ReadInput): Reading {
  const root = peekJson(files, IMAGE_CONFIG_FILE);
  const config = root.get('config');
  const { path, tag = '' } = parseImageReference(imageReference) ?? {};
  const claimed = config.get('Labels', OWNERSHIP_LABEL).text;
  const name = path ? baseName(path) : claimed ? shortName(claimed) : 'image';
  const server: Server = {
    name,
    format: 'oci',
    hosts: [],
    at: (config.get('Entrypoint').items().length > 0 ? config.get('Entrypoint') : config.get('Cmd')).at,
    declared: { args: [], env: {}, headers: {} },
    words: { kind: 'bin', bin: name, args: [], env: {} },
    variables: [],
  };
  const at = { file: IMAGE_CONFIG_FILE };
  // The version label is no help: an image inherits that of its base.
  const version = /^v?(\d+\.\d+\.\d+)$/.exec(tag)?.[1];
  return readingOf('oci', new Problems([]), IMAGE_CONFIG_FILE, root, {
    name: { value: name, at },
    version: version === undefined ? undefined : { value: version, at },
    servers: [server],
  });
}
