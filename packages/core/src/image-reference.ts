/** An image's name with Docker's defaults filled in. */
export interface ImageReference {
  /** `HOST` or `HOST:PORT`. */
  readonly registry: string;
  readonly path: string;
  /** `latest` when there is neither a tag nor a digest. */
  readonly tag?: string;
  readonly digest?: string;
}

const HOST = /^(?:[a-z\d](?:[a-z\d.-]*[a-z\d])?|\[[a-f\d:]+\])(?::\d{1,5})?$/i;
const COMPONENT = /^[a-z\d]+(?:(?:\.|__?|-+)[a-z\d]+)*$/;
const MAX_NAME_LENGTH = 255;

export const isImageDigest = (text: string): boolean => /^(?:sha256:[a-f\d]{64}|sha512:[a-f\d]{128})$/.test(text);

/** Reads `[HOST/]NAME[:TAG][@DIGEST]` as Docker does. Undefined for what Docker would refuse. */
export function parseImageReference(text: string): ImageReference | undefined {
  const [, name = '', tag, digest] = /^([^@]+?)(?::(\w[\w.-]{0,127}))?(?:@(.+))?$/.exec(text) ?? [];
  const parts = name.split('/');
  const host = parts.length > 1 && /[.:A-Z]|^localhost$/.test(parts[0] ?? '') ? (parts.shift() ?? '') : 'docker.io';
  if (name.length > MAX_NAME_LENGTH || !HOST.test(host) || !URL.canParse(`https://${host}`)) return undefined;
  if (!parts.every((part) => COMPONENT.test(part)) || (digest !== undefined && !isImageDigest(digest)))
    return undefined;
  const registry = host.toLowerCase().replace(/^(?:index|registry-1)\.(?=docker\.io$)/, '');
  if (registry === 'docker.io' && parts.length === 1) parts.unshift('library');
  return { registry, path: parts.join('/'), tag: tag ?? (digest ? undefined : 'latest'), digest };
}

export const repositoryOf = ({ registry, path }: ImageReference): string => `${registry}/${path}`;

/** In full. A digest decides, so a tag beside it is left out. */
export const spellReference = (reference: ImageReference): string =>
  repositoryOf(reference) + (reference.digest ? `@${reference.digest}` : `:${reference.tag}`);

/** The host that answers for a registry. Docker Hub's is not the one in its images' names. */
export const registryHost = (registry: string): string =>
  registry === 'docker.io' ? 'registry-1.docker.io' : registry;

/** `latest`, `alpine` and a major version move to each new release. A longer version, a date or a commit may well not. */
export const isMovingTag = (tag: string): boolean => !/\d\.\d|\d{3,}|(?<![a-z\d])(?=[a-f]*\d)[a-f\d]{7,}/.test(tag);

/** The label by which the MCP Registry knows that an image belongs to an entry. */
export const OWNERSHIP_LABEL = 'io.modelcontextprotocol.server.name';

/** An image as a target has this one file. */
export const IMAGE_CONFIG_FILE = 'config.json';
