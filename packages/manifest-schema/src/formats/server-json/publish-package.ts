import type { Field } from '../../field.ts';
import type { Problems } from '../../problems.ts';
import { type Input, inAnySpelling, type RegistryPackage } from './entry.ts';
import { holesIn } from './inputs.ts';
import { isRange, isStamp, splitImage } from './versions.ts';

/** The registry refuses the entry, although its JSON Schema allows it. */
export const refuse = (log: Problems, { at }: Field, message: string, fix?: string): void =>
  log.add('reject', 'registry-rule', at, message, fix);

/** The registry's source has the rule, but the live registry is not known to apply it. */
export const doubt = (log: Problems, { at }: Field, message: string, fix?: string): void =>
  log.add('objection', 'registry-rule', at, message, fix);

const TYPES = ['npm', 'pypi', 'nuget', 'cargo', 'oci', 'mcpb'];

export function checkPackage(log: Problems, pkg: RegistryPackage): void {
  const { field, registryType, identifier, version } = pkg;
  if (identifier?.includes(' ') && !isStamp(identifier))
    refuse(log, field.get('identifier'), '"identifier" has a space in it');
  if (version && isRange(version))
    refuse(log, field.get('version'), '"version" must name one release', 'Write it out, such as "1.2.3".');
  if (registryType === 'oci') checkImage(log, pkg);
  else if (registryType === 'mcpb') checkBundle(log, pkg);
  else if (registryType !== undefined && !TYPES.includes(registryType))
    refuse(log, inAnySpelling(field, 'registryType'), `"registryType" must be one of ${TYPES.join(', ')}`);
  else if (registryType !== undefined && !field.get('version').present)
    doubt(log, field.get('version'), `the ${registryType} package has no "version"`);
  if (registryType === 'npm' && field.get('fileSha256').text)
    refuse(log, field.get('fileSha256'), 'an npm package cannot have "fileSha256"', 'Remove it.');
  for (const input of [...pkg.runtimeArguments, ...pkg.packageArguments]) checkNamedArgument(log, input);
  checkTransport(log, pkg);
}

function checkImage(log: Problems, { field, identifier }: RegistryPackage): void {
  const extra = ['version', 'registryBaseUrl', 'fileSha256'].map((key) => field.get(key)).filter(({ text }) => text);
  const fix = 'Put the whole reference in "identifier": HOST/NAME:TAG.';
  const { tag, digest } = splitImage(identifier ?? '');
  if (extra[0])
    refuse(log, extra[0], `an oci package cannot have ${extra.map(({ name }) => `"${name}"`).join(' or ')}`, fix);
  else if (identifier && !tag && !digest && !isStamp(identifier))
    doubt(log, field.get('identifier'), 'the image has no tag or digest', fix);
}

function checkBundle(log: Problems, { field, identifier }: RegistryPackage): void {
  if (!field.get('fileSha256').present)
    refuse(log, field.get('fileSha256'), 'an mcpb package needs "fileSha256"', 'Add the SHA-256 of the bundle.');
  if (field.get('registryBaseUrl').text)
    refuse(log, field.get('registryBaseUrl'), 'an mcpb package cannot have "registryBaseUrl"', 'Remove it.');
  if (!identifier || (isStamp(identifier) && !identifier.startsWith('http'))) return;
  const asset =
    /^https:\/\/(?:www\.)?(?:github\.com\/[^/]+\/[^/]+\/releases\/download\/.+\/.|gitlab\.com\/.+\/-\/(?:releases\/.+\/downloads\/.|package_files\/\d+\/download))/;
  if (!asset.test(identifier))
    refuse(log, field.get('identifier'), 'an mcpb package must be the https URL of a GitHub or GitLab release asset');
  else if (!/mcp/i.test(identifier))
    refuse(
      log,
      field.get('identifier'),
      'the URL of an mcpb package must have "mcp" in it',
      'End the file name in .mcpb.',
    );
}

function checkNamedArgument(log: Problems, { field, name }: Input): void {
  if (name === undefined || field.get('type').text !== 'named') return;
  if (!/^[^ <>$]+$/.test(name)) {
    const fix = 'Keep the flag in "name", and the rest in "value" or "description".';
    refuse(log, field.get('name'), 'the "name" of an argument must be one word, without < > or $', fix);
    return;
  }
  const repeats = [field.get('value'), field.get('default')].find(({ text }) => text?.startsWith(name));
  if (repeats) refuse(log, repeats, `"${repeats.name}" repeats the argument's name`, 'Keep the value alone.');
}

function checkTransport(log: Problems, pkg: RegistryPackage): void {
  const { type, url } = pkg.transport;
  const field = pkg.transport.field.get('url');
  if (!url) return;
  const inputs = [...pkg.environmentVariables, ...pkg.runtimeArguments, ...pkg.packageArguments];
  const unknown = holesIn(url).find(
    (hole) => !inputs.some(({ name, valueHint }) => hole === name || hole === valueHint),
  );
  if (type === 'stdio') refuse(log, field, 'a stdio transport cannot have a "url"', 'Remove it.');
  else if (unknown !== undefined)
    refuse(log, field, `{${unknown}} in the URL is no variable, argument or "valueHint" of the package`);
}
