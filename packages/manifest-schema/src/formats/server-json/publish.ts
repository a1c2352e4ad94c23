import { spell } from '@plugproof/core/internal';
import type { Field } from '../../field.ts';
import type { RegistryEndpoint, RegistryEntry } from './entry.ts';
import { fillTemplate, holesIn } from './inputs.ts';
import { type PublishRefusal, packageRefusals } from './publish-package.ts';
import { isRange, isStamp } from './versions.ts';

const PUBLISHER_META = 'io.modelcontextprotocol.registry/publisher-provided';
const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? '');

export function* refusals(root: Field, entry: RegistryEntry): Iterable<PublishRefusal> {
  yield* identity(root, entry);
  yield* repository(root.get('repository'));
  for (const field of [
    root.get('websiteUrl'),
    ...root
      .get('icons')
      .items()
      .map((icon) => icon.get('src')),
  ]) {
    if (field.text && !field.text.startsWith('https://'))
      yield { field, message: `"${field.name}" must be an https URL` };
  }
  const meta = root.get('_meta').get(PUBLISHER_META);
  if (bytesOf(meta.value) > 4096)
    yield { field: meta, message: `the publisher's "_meta" has ${bytesOf(meta.value)} bytes; the limit is 4096` };
  if (bytesOf(root.value) > 128 * 1024) yield { field: root, message: 'the entry is over 128 KiB', unconfirmed: true };
  if (new Set(entry.packages.map(({ identifier }) => identifier)).size > 16)
    yield { field: root.get('packages'), message: 'there are more than 16 packages', unconfirmed: true };
  for (const pkg of entry.packages) yield* packageRefusals(pkg);
  for (const remote of entry.remotes) yield* remoteRefusals(remote);
}

function* identity(root: Field, { name, version }: RegistryEntry): Iterable<PublishRefusal> {
  if (name !== undefined && !/^[a-z0-9][a-z0-9.-]*[a-z0-9]\/[a-z0-9][\w.-]*[a-z0-9]$/i.test(name)) {
    const message = 'each half of "name" needs two characters or more, with a letter or digit at both ends';
    yield { field: root.get('name'), message };
  }
  if (version.text !== undefined && (version.text === '' || version.text === 'latest' || isRange(version.text)))
    yield { field: version, message: '"version" must name one release', fix: 'Write it out, such as "1.2.3".' };
  if (root.get('title').text?.trim() === '') yield { field: root.get('title'), message: '"title" is blank' };
}

function* repository(field: Field): Iterable<PublishRefusal> {
  const [source, url, subfolder] = [field.get('source'), field.get('url'), field.get('subfolder')];
  const site = /^https?:\/\/(?:www\.)?(github|gitlab)\.com\/[\w.-]+\/[\w.-]+\/?$/.exec(url.text ?? '')?.[1];
  if (source.text && source.text !== 'github' && source.text !== 'gitlab')
    yield { field: source, message: 'the repository\'s "source" must be "github" or "gitlab"' };
  else if (source.text && url.text && site !== source.text && !isStamp(url.text)) {
    const message = `the repository's "url" must be https://${source.text}.com/OWNER/REPO and no more`;
    yield { field: url, message, fix: 'A folder in the repository goes in "subfolder".' };
  }
  if (subfolder.text && !subfolder.text.split('/').every((part) => /^(?!\.\.?$)[\w.-]+$/.test(part)))
    yield { field: subfolder, message: '"subfolder" must be a plain relative path, such as "packages/server"' };
}

function* remoteRefusals({ field: remote, url, variables }: RegistryEndpoint): Iterable<PublishRefusal> {
  if (!url) return;
  const field = remote.get('url');
  const unknown = holesIn(url).find((hole) => !variables.has(hole));
  const filled = spell(fillTemplate(url.replace(/:\{[\w.-]+\}/, ':443'), () => ['x.example']));
  const parsed = URL.canParse(filled) ? new URL(filled) : undefined;
  const host = parsed?.hostname ?? '';
  if (unknown !== undefined) yield { field, message: `{${unknown}} in the URL is not among the remote's "variables"` };
  else if (/^(?:.*\.)?localhost$|^127\.0\.0\.1$/.test(host)) {
    const fix = 'A server that users start themselves is a package with an HTTP "transport".';
    yield { field, message: 'a remote cannot be on localhost', fix };
  } else if (!url.startsWith('{') && parsed?.protocol !== 'https:')
    yield { field, message: 'a remote needs an https URL' };
  else if (
    /^[^.]+$|\.(?:local|internal)$|^(?:10|127|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01]))(?:\.\d+)+$/.test(host)
  )
    yield { field, message: 'the remote is not on a public host', unconfirmed: true };
}
