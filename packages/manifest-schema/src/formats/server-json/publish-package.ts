import type { Field } from '../../field.ts';
import { type Input, inAnySpelling, type RegistryPackage } from './entry.ts';
import { holesIn } from './inputs.ts';
import { isRange, isStamp, splitImage } from './versions.ts';

/** A reason for which the registry refuses an entry that its JSON Schema allows. */
export interface PublishRefusal {
  readonly field: Field;
  readonly message: string;
  readonly fix?: string;
  /** The registry's source has the rule, but the live registry is not known to apply it. */
  readonly unconfirmed?: boolean;
}

const TYPES = ['npm', 'pypi', 'nuget', 'cargo', 'oci', 'mcpb'];

export function* packageRefusals(pkg: RegistryPackage): Iterable<PublishRefusal> {
  const { field, registryType, identifier, version } = pkg;
  if (identifier?.includes(' ') && !isStamp(identifier))
    yield { field: field.get('identifier'), message: '"identifier" has a space in it' };
  if (version && isRange(version))
    yield {
      field: field.get('version'),
      message: '"version" must name one release',
      fix: 'Write it out, such as "1.2.3".',
    };
  if (registryType === 'oci') yield* image(pkg);
  else if (registryType === 'mcpb') yield* bundle(pkg);
  else if (registryType !== undefined && !TYPES.includes(registryType))
    yield { field: inAnySpelling(field, 'registryType'), message: `"registryType" must be one of ${TYPES.join(', ')}` };
  else if (registryType !== undefined && !field.get('version').present)
    yield { field: field.get('version'), message: `the ${registryType} package has no "version"`, unconfirmed: true };
  for (const input of [...pkg.runtimeArguments, ...pkg.packageArguments]) yield* namedArgument(input);
  yield* transport(pkg);
}

function* image({ field, identifier }: RegistryPackage): Iterable<PublishRefusal> {
  const extra = ['version', 'registryBaseUrl', 'fileSha256'].map((key) => field.get(key)).filter(({ text }) => text);
  const fix = 'Put the whole reference in "identifier": HOST/NAME:TAG.';
  const { tag, digest } = splitImage(identifier ?? '');
  if (extra[0])
    yield {
      field: extra[0],
      message: `an oci package cannot have ${extra.map(({ name }) => `"${name}"`).join(' or ')}`,
      fix,
    };
  else if (identifier && !tag && !digest && !isStamp(identifier))
    yield { field: field.get('identifier'), message: 'the image has no tag or digest', fix, unconfirmed: true };
}

function* bundle({ field, identifier }: RegistryPackage): Iterable<PublishRefusal> {
  if (!field.get('fileSha256').present)
    yield {
      field: field.get('fileSha256'),
      message: 'an mcpb package needs "fileSha256"',
      fix: 'Add the SHA-256 of the bundle.',
    };
  if (field.get('registryBaseUrl').text)
    yield {
      field: field.get('registryBaseUrl'),
      message: 'an mcpb package cannot have "registryBaseUrl"',
      fix: 'Remove it.',
    };
  if (!identifier || (isStamp(identifier) && !identifier.startsWith('http'))) return;
  const asset =
    /^https:\/\/(?:www\.)?(?:github\.com\/[^/]+\/[^/]+\/releases\/download\/.+\/.|gitlab\.com\/.+\/-\/(?:releases\/.+\/downloads\/.|package_files\/\d+\/download))/;
  if (!asset.test(identifier))
    yield {
      field: field.get('identifier'),
      message: 'an mcpb package must be the https URL of a GitHub or GitLab release asset',
    };
  else if (!/mcp/i.test(identifier))
    yield {
      field: field.get('identifier'),
      message: 'the URL of an mcpb package must have "mcp" in it',
      fix: 'End the file name in .mcpb.',
    };
}

function* namedArgument({ field, name }: Input): Iterable<PublishRefusal> {
  if (name === undefined || field.get('type').text !== 'named') return;
  if (!/^[^ <>$]+$/.test(name)) {
    const fix = 'Keep the flag in "name", and the rest in "value" or "description".';
    yield { field: field.get('name'), message: 'the "name" of an argument must be one word, without < > or $', fix };
    return;
  }
  const repeats = [field.get('value'), field.get('default')].find(({ text }) => text?.startsWith(name));
  if (repeats)
    yield { field: repeats, message: `"${repeats.name}" repeats the argument's name`, fix: 'Keep the value alone.' };
}

function* transport(pkg: RegistryPackage): Iterable<PublishRefusal> {
  const { type, url } = pkg.transport;
  const field = pkg.transport.field.get('url');
  if (!url) return;
  const inputs = [...pkg.environmentVariables, ...pkg.runtimeArguments, ...pkg.packageArguments];
  const unknown = holesIn(url).find(
    (hole) => !inputs.some(({ name, valueHint }) => hole === name || hole === valueHint),
  );
  if (type === 'stdio') yield { field, message: 'a stdio transport cannot have a "url"', fix: 'Remove it.' };
  else if (unknown !== undefined)
    yield { field, message: `{${unknown}} in the URL is no variable, argument or "valueHint" of the package` };
}
