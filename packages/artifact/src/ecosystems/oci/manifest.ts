import { isObject, type JsonObject, LIMITS, PlugproofError } from '@plugproof/core';
import { isImageDigest, tooLarge } from '@plugproof/core/internal';
import { type Bytes, checked, malformed, objectsIn, parseObject, readDocument, stringsIn } from './bytes.ts';

const INDEX_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
];
export const MANIFEST_TYPES = [
  ...INDEX_TYPES,
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
];
const CONFIG_TYPES = ['application/vnd.oci.image.config.v1+json', 'application/vnd.docker.container.image.v1+json'];
const MAX_INDEXES = 16;

/** Where an image's parts are kept. Nothing that comes from here has been checked. */
export interface Blobs {
  manifest(digest: string): Bytes;
  blob(digest: string): Bytes;
}

export interface Layer {
  /** What its origin calls it: its digest, or its path in an archive of an older Docker. */
  readonly id: string;
  readonly digest?: string;
  readonly size: number;
  /** The digest of its uncompressed bytes. */
  readonly diffId: string;
}

/** The image for one platform. It is plain JSON. */
export interface Description {
  /** Its configuration, byte for byte, in base64. */
  readonly config: string;
  readonly layers: readonly Layer[];
}

const GO_NAMES: Readonly<Record<string, string>> = { x64: 'amd64', ia32: '386', ppc64: 'ppc64le' };

/** The only platform whose images run here without emulation. */
export const ownPlatform = (): string => `linux/${GO_NAMES[process.arch] ?? process.arch}`;

export const platformOf = (value: unknown): string | undefined =>
  isObject(value) && value.os && value.architecture ? `${value.os}/${value.architecture}` : undefined;

export function descriptorOf(value: unknown, what: string): { digest: string; size: number } {
  const { digest, size } = isObject(value) ? value : ({} as JsonObject);
  // A digest becomes a part of a path or URL.
  if (typeof digest !== 'string' || !isImageDigest(digest)) throw malformed(`${what} has no valid digest`);
  if (typeof size !== 'number' || !Number.isSafeInteger(size) || size < 0) throw malformed(`${what} has no valid size`);
  return { digest, size };
}

/** An index's images, without its signatures and attestations. This machine's come first, in their plainest variant. */
export function imagesIn(index: JsonObject): JsonObject[] {
  const rank = ({ platform }: JsonObject) => {
    const name = platformOf(platform);
    if (name !== ownPlatform()) return name === undefined ? 2 : name.startsWith('linux/') ? 3 : 4;
    return isObject(platform) && /^linux\/amd64v[2-9]/.test(`${name}${platform.variant}`) ? 1 : 0;
  };
  return objectsIn(index.manifests)
    .filter(({ mediaType }) => mediaType === undefined || MANIFEST_TYPES.includes(String(mediaType)))
    .filter(({ artifactType }) => artifactType === undefined || CONFIG_TYPES.includes(String(artifactType)))
    .filter(({ annotations }) => !isObject(annotations) || !annotations['io.containerd.manifest.subject'])
    .filter(({ platform }) => platformOf(platform) !== 'unknown/unknown')
    .sort((a, b) => rank(a) - rank(b));
}

const readManifest = async (blobs: Blobs, digest: string): Promise<JsonObject> =>
  parseObject(
    await readDocument(checked(blobs.manifest(digest), { digest }, 'a manifest'), 'a manifest'),
    'a manifest',
  );

/** With no image for this machine it gives another, since that can still be read. */
async function chooseManifest(blobs: Blobs, digest: string): Promise<JsonObject> {
  const top = await readManifest(blobs, digest);
  if (!Array.isArray(top.manifests)) return top;
  let entries = imagesIn(top);
  for (let count = 0; count < MAX_INDEXES; count++) {
    const [first, ...others] = entries;
    if (!first) throw malformed('its index lists no image');
    const manifest = await readManifest(blobs, descriptorOf(first, 'an entry of its index').digest);
    if (!Array.isArray(manifest.manifests)) return manifest;
    entries = imagesIn({ manifests: [...manifest.manifests, ...others] });
  }
  throw new PlugproofError('limit', `it has more than ${MAX_INDEXES} nested indexes`);
}

/** Follows a digest to one image's configuration, checking each step against the digest that led to it. */
export async function describe(blobs: Blobs, digest: string): Promise<Description> {
  const manifest = await chooseManifest(blobs, digest);
  if (manifest.schemaVersion !== 2)
    throw malformed('its manifest is not of schema version 2, so Docker would refuse it');
  const type = isObject(manifest.config) ? manifest.config.mediaType : undefined;
  if (type !== undefined && !CONFIG_TYPES.includes(String(type)))
    throw malformed(`it is not a container image: its configuration is of the type ${String(type).slice(0, 100)}`);
  const what = 'its configuration';
  const descriptor = descriptorOf(manifest.config, what);
  const config = await readDocument(checked(blobs.blob(descriptor.digest), descriptor, what), what);
  const layers = objectsIn(manifest.layers).map((layer, index) => descriptorOf(layer, `layer ${index + 1}`));
  return descriptionOf(
    config,
    layers.map((layer) => ({ ...layer, id: layer.digest })),
  );
}

export function descriptionOf(config: Buffer, layers: readonly Omit<Layer, 'diffId'>[]): Description {
  if (layers.length > LIMITS.imageLayers)
    throw new PlugproofError('limit', `it has more than ${LIMITS.imageLayers} layers`);
  if (layers.reduce((sum, { size }) => sum + size, 0) > LIMITS.imageBytes)
    throw tooLarge('its layers', LIMITS.imageBytes);
  const { rootfs } = parseObject(config, 'its configuration');
  const diffIds = stringsIn(isObject(rootfs) ? rootfs.diff_ids : undefined);
  if (diffIds.length !== layers.length || !diffIds.every(isImageDigest))
    throw malformed('its configuration does not have one valid diff_id for each layer');
  return {
    config: config.toString('base64'),
    layers: layers.map((layer, index) => ({ ...layer, diffId: diffIds[index] ?? '' })),
  };
}
