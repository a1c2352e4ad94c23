import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import {
  type ImageReference,
  parseImageReference,
  repositoryOf,
  spellReference,
  usage,
} from '@plugproof/core/internal';
import { openStore } from '../../store/store.ts';
import type { ArtifactContext } from '../../types.ts';
import { imageConfig } from './config.ts';
import { readLayers } from './layers.ts';
import { openLocal, pickImage } from './local.ts';
import { type Description, ownPlatform } from './manifest.ts';
import type { Origin } from './origin.ts';
import { Repository } from './registry.ts';
import type { ImageInfo, LockedImage } from './types.ts';

export interface ResolvedImage {
  readonly info: ImageInfo;
  readonly description: Description;
}

/** Whether what follows `oci:` is a path. No repository's name starts so, and none is called like an archive. */
const isImagePath = (spec: string): boolean =>
  /^(?:\.|[/\\](?![/\\])|[A-Za-z]:[/\\])|^[^:@]*\.(?:tar|tgz|tar\.gz|tar\.zst)$/.test(spec);

/** Finds the digest that a reference or a path stands for now, and reads that image's configuration. */
export const resolveImage = async (spec: string, io: ArtifactContext): Promise<ResolvedImage> =>
  isImagePath(spec) ? resolvePath(spec, io) : resolveReference(referenceIn(spec), io);

function referenceIn(text: string): ImageReference {
  const reference = parseImageReference(text);
  if (reference) return reference;
  throw usage(
    'not a valid image reference',
    'Write oci:[HOST/]NAME[:TAG][@DIGEST] with the name in lower case, or oci:./PATH for a layout or an archive.',
  );
}

async function resolveReference(reference: ImageReference, io: ArtifactContext): Promise<ResolvedImage> {
  const repository = new Repository(reference, io);
  const spec = spellReference(reference);
  try {
    const digest = reference.digest ?? (await repository.digestOf(reference.tag ?? ''));
    const locked = { from: { repository: repositoryOf(reference) }, digest };
    const description = await describeLocked(locked, async () => repository, io);
    io.audit?.record('fetch', { what: 'image', spec, digest, outcome: 'ok' });
    return { description, info: infoOf(locked, description, [spec]) };
  } catch (error) {
    io.audit?.record('fetch', { what: 'image', spec, outcome: 'failed', reason: (error as Error).message });
    throw error;
  }
}

async function resolvePath(spec: string, io: ArtifactContext): Promise<ResolvedImage> {
  const [, named = spec, tag] = existsSync(resolve(io.cwd, spec)) ? [] : (/^(..?[^:]*):(.+)$/.exec(spec) ?? []);
  const path = resolve(io.cwd, named);
  const origin = await openLocal(path, io);
  try {
    const { digest, references } = pickImage(origin.images, tag);
    const description = await origin.describe(digest);
    // These very files are the target, so they must be whole even if the store has the image.
    await readLayers(origin, description.layers, io);
    return { description, info: infoOf({ from: { path }, digest }, description, references) };
  } finally {
    origin.close();
  }
}

export const openOrigin = async ({ from }: LockedImage, io: ArtifactContext): Promise<Origin> =>
  'path' in from ? openLocal(from.path, io) : new Repository(referenceIn(from.repository), io);

/** What a digest stands for never changes, so the store may answer. */
export async function describeLocked(
  { digest }: LockedImage,
  origin: () => Promise<Origin>,
  io: ArtifactContext,
): Promise<Description> {
  const store = openStore(io);
  const key = JSON.stringify(['oci description', 1, digest, ownPlatform()]);
  const stored = store?.read<Description>(key);
  if (stored) return stored.data;
  const data = await (await origin()).describe(digest);
  store?.remove(key);
  await store?.write(key, async () => ({ data, bytes: 0 }));
  return data;
}

export function infoOf(locked: LockedImage, description: Description, references: readonly string[] = []): ImageInfo {
  const { from, digest } = locked;
  const name = 'repository' in from ? `${from.repository}@${digest}` : digest;
  return { locked, name, references, config: imageConfig(description) };
}

/** The same error, with the image's name before its message. */
export const naming =
  (label: string) =>
  (cause: unknown): never => {
    if (!(cause instanceof PlugproofError) || cause.code === 'aborted') throw cause;
    throw new PlugproofError(cause.code, `${label}: ${cause.message}`, { cause: cause.cause, hint: cause.hint });
  };
