import { spell } from '@plugproof/core/internal';
import type { Field } from '../../field.ts';
import type { Problems } from '../../problems.ts';
import type { RegistryEndpoint, RegistryEntry } from './entry.ts';
import { fillTemplate, holesIn } from './inputs.ts';
import { checkPackage, doubt, refuse } from './publish-package.ts';
import { isRange, isStamp } from './versions.ts';

const PUBLISHER_META = 'io.modelcontextprotocol.registry/publisher-provided';
const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? '');

export function checkPublishing(log: Problems, root: Field, entry: RegistryEntry): void {
  checkIdentity(log, root, entry);
  checkRepository(log, root.get('repository'));
  const icons = root.get('icons').items();
  for (const field of [root.get('websiteUrl'), ...icons.map((icon) => icon.get('src'))]) {
    if (field.text && !field.text.startsWith('https://')) refuse(log, field, `"${field.name}" must be an https URL`);
  }
  const meta = root.get('_meta', PUBLISHER_META);
  if (bytesOf(meta.value) > 4096)
    refuse(log, meta, `the publisher's "_meta" has ${bytesOf(meta.value)} bytes; the limit is 4096`);
  if (bytesOf(root.value) > 128 * 1024) doubt(log, root, 'the entry is over 128 KiB');
  if (new Set(entry.packages.map(({ identifier }) => identifier)).size > 16)
    doubt(log, root.get('packages'), 'there are more than 16 packages');
  for (const pkg of entry.packages) checkPackage(log, pkg);
  for (const remote of entry.remotes) checkRemote(log, remote);
}

function checkIdentity(log: Problems, root: Field, { name, version }: RegistryEntry): void {
  if (name !== undefined && !/^[a-z0-9][a-z0-9.-]*[a-z0-9]\/[a-z0-9][\w.-]*[a-z0-9]$/i.test(name)) {
    const message = 'each half of "name" needs two characters or more, with a letter or digit at both ends';
    refuse(log, root.get('name'), message);
  }
  if (version.text !== undefined && (version.text === '' || version.text === 'latest' || isRange(version.text)))
    refuse(log, version, '"version" must name one release', 'Write it out, such as "1.2.3".');
  if (root.get('title').text?.trim() === '') refuse(log, root.get('title'), '"title" is blank');
}

function checkRepository(log: Problems, field: Field): void {
  const [source, url, subfolder] = [field.get('source'), field.get('url'), field.get('subfolder')];
  const site = /^https?:\/\/(?:www\.)?(github|gitlab)\.com\/[\w.-]+\/[\w.-]+\/?$/.exec(url.text ?? '')?.[1];
  if (source.text && source.text !== 'github' && source.text !== 'gitlab')
    refuse(log, source, 'the repository\'s "source" must be "github" or "gitlab"');
  else if (source.text && url.text && site !== source.text && !isStamp(url.text)) {
    const message = `the repository's "url" must be https://${source.text}.com/OWNER/REPO and no more`;
    refuse(log, url, message, 'A folder in the repository goes in "subfolder".');
  }
  if (subfolder.text && !subfolder.text.split('/').every((part) => /^(?!\.\.?$)[\w.-]+$/.test(part)))
    refuse(log, subfolder, '"subfolder" must be a plain relative path, such as "packages/server"');
}

function checkRemote(log: Problems, { field: remote, url, variables }: RegistryEndpoint): void {
  if (!url) return;
  const field = remote.get('url');
  const unknown = holesIn(url).find((hole) => !variables.has(hole));
  const filled = spell(fillTemplate(url.replace(/:\{[\w.-]+\}/, ':443'), () => ['x.example']));
  const parsed = URL.canParse(filled) ? new URL(filled) : undefined;
  const host = parsed?.hostname ?? '';
  if (unknown !== undefined) refuse(log, field, `{${unknown}} in the URL is not among the remote's "variables"`);
  else if (/^(?:.*\.)?localhost$|^127\.0\.0\.1$/.test(host)) {
    const fix = 'A server that users start themselves is a package with an HTTP "transport".';
    refuse(log, field, 'a remote cannot be on localhost', fix);
  } else if (!url.startsWith('{') && parsed?.protocol !== 'https:') refuse(log, field, 'a remote needs an https URL');
  else if (
    /^[^.]+$|\.(?:local|internal)$|^(?:10|127|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01]))(?:\.\d+)+$/.test(host)
  )
    doubt(log, field, 'the remote is not on a public host');
}
