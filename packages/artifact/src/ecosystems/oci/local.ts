import { isObject, type JsonObject, PlugproofError, sha256 } from '@plugproof/core';
import { parseImageReference, spellReference, usage } from '@plugproof/core/internal';
import type { ArtifactContext } from '../../types.ts';
import { type Bytes, malformed, objectsIn, parseJson, parseObject, readDocument, stringsIn } from './bytes.ts';
import { bytesOf, type LocalFiles, openLocalFiles, type Span } from './local-files.ts';
import { type Description, describe, descriptionOf, descriptorOf, imagesIn, platformOf } from './manifest.ts';
import type { Origin } from './origin.ts';

interface Listed {
  readonly digest: string;
  /** Tags, or whole references. */
  readonly names: readonly string[];
}

export interface LocalOrigin extends Origin {
  readonly images: readonly Listed[];
}

/** Opens an OCI layout, as a folder or a tar archive, or what `docker save` or `podman save` wrote. */
export async function openLocal(path: string, io: ArtifactContext): Promise<LocalOrigin> {
  const files = await openLocalFiles(path, io);
  try {
    if (files.find('index.json')) return await openLayout(files);
    if (files.find('manifest.json')) return await openSaved(files);
    throw new PlugproofError(
      'no-target',
      'it has no index.json or manifest.json, so it is no OCI layout or saved image',
      {
        hint: 'Save an image with: docker save IMAGE -o image.tar',
      },
    );
  } catch (error) {
    files.close();
    throw error;
  }
}

/** The one image that a tag or a reference picks, with all the references that it goes by. */
export function pickImage(images: readonly Listed[], wanted: string | undefined) {
  const isWanted = (name: string) => name === wanted || name.endsWith(`:${wanted}`) || name.endsWith(`/${wanted}`);
  const matching = images.filter(({ names }) => wanted === undefined || names.some(isWanted));
  const [digest, other] = new Set(matching.map((image) => image.digest));
  if (images.length === 0) throw malformed('it holds no image');
  if (digest === undefined || other !== undefined) {
    const names = [...new Set(images.flatMap((image) => image.names))].slice(0, 10);
    const hint = names.length > 0 ? `Add a colon and one of: ${names.join(', ')}` : 'Save one image alone.';
    throw usage(digest === undefined ? `it holds no image named ${wanted}` : 'it holds several images', hint);
  }
  const names = images.flatMap((image) => (image.digest === digest ? image.names : []));
  // A bare word is a tag, and names no repository.
  const references = names.flatMap((name) => (/[/:]/.test(name) && parseImageReference(name)) || []);
  return { digest, references: references.map(spellReference) };
}

function spanOf(files: LocalFiles, name: string): Span {
  const span = files.find(name);
  if (!span) throw malformed(`it lacks the file ${name.slice(0, 200)}`);
  return span;
}

const read = (files: LocalFiles, name: string) => readDocument(bytesOf(spanOf(files, name)), name);

async function openLayout(files: LocalFiles): Promise<LocalOrigin> {
  const namesOf = ({ annotations }: JsonObject) =>
    isObject(annotations)
      ? stringsIn([annotations['io.containerd.image.name'], annotations['org.opencontainers.image.ref.name']])
      : [];
  const entries = imagesIn(parseObject(await read(files, 'index.json'), 'index.json'));
  // Entries of one name for several platforms are one image, and the best of them comes first.
  const firsts = new Map<string, JsonObject>();
  for (const entry of entries.toReversed())
    firsts.set(JSON.stringify([namesOf(entry), platformOf(entry.platform) ? '' : entry.digest]), entry);
  const blob = (digest: string): Bytes => bytesOf(spanOf(files, `blobs/${digest.replace(':', '/')}`));
  return {
    images: Array.from(firsts.values(), (entry) => ({
      digest: descriptorOf(entry, 'an entry of index.json').digest,
      names: namesOf(entry),
    })).reverse(),
    describe: (digest) => describe({ manifest: blob, blob }, digest),
    blob,
    close: files.close,
  };
}

/** The format of Podman, and of Docker before version 25. */
async function openSaved(files: LocalFiles): Promise<LocalOrigin> {
  const images: (Listed & { config: string; layers: string[] })[] = [];
  const digests = new Map<string, string>();
  for (const entry of objectsIn(parseJson(await read(files, 'manifest.json'), 'manifest.json'))) {
    const config = String(entry.Config);
    const digest = digests.get(config) ?? `sha256:${sha256(await read(files, config))}`;
    digests.set(config, digest);
    images.push({ digest, names: stringsIn(entry.RepoTags), config, layers: stringsIn(entry.Layers) });
  }
  const describeSaved = async (digest: string): Promise<Description> => {
    const image = images.find((each) => each.digest === digest);
    const config = image && (await read(files, image.config));
    if (!config || `sha256:${sha256(config)}` !== digest) throw malformed(`it no longer holds the image ${digest}`);
    return descriptionOf(
      config,
      image.layers.map((id) => ({ id, size: spanOf(files, id).size })),
    );
  };
  return { images, describe: describeSaved, blob: (id) => bytesOf(spanOf(files, id)), close: files.close };
}
