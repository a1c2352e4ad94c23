import type { Field } from '../../field.ts';
import { refusePluginName } from '../../marketplace.ts';
import { adviseOnMetadata } from '../../metadata-advice.ts';
import type { Problems } from '../../problems.ts';
import { expectOneOf, expectType, expectTypes, quote, requireKey, unknownKeys } from '../../shape.ts';

const COMPONENT_KEYS = [
  'skills',
  'commands',
  'agents',
  'hooks',
  'mcpServers',
  'lspServers',
  'outputStyles',
  'workflows',
];
/** The loader passes over a wrong type here, but `claude plugin validate` does not. */
export const METADATA = {
  description: 'string',
  keywords: 'strings',
  author: 'object',
  repository: 'string',
  homepage: 'string',
  license: 'string',
  displayName: 'string',
} as const;
export const MANIFEST_KEYS = [
  ...['$schema', 'name', 'version', 'metadata', 'defaultEnabled', 'dependencies', 'channels', 'experimental', 'icon'],
  ...[
    'network',
    'privacyPolicyUrl',
    'supportUrl',
    'bugs',
    'userConfig',
    'settings',
    'monitors',
    'themes',
    ...COMPONENT_KEYS,
    ...Object.keys(METADATA),
  ],
];
const OPTION = {
  sensitive: 'boolean',
  required: 'boolean',
  multiple: 'boolean',
  min: 'number',
  max: 'number',
  options: 'list',
} as const;

/** Everything of the manifest but its components. */
export function checkManifest(log: Problems, manifest: Field): void {
  if (requireKey(log, manifest, 'name', 'string', 'reject'))
    checkName(log, manifest.get('name'), manifest.get('author'));
  expectTypes(
    log,
    manifest,
    { version: 'string', userConfig: 'object', dependencies: 'list', defaultEnabled: 'boolean' },
    'reject',
  );
  expectTypes(log, manifest, METADATA, 'objection');
  unknownKeys(log, manifest, MANIFEST_KEYS, 'advice');
  if (manifest.get('author').object) requireKey(log, manifest.get('author'), 'name', 'string', 'objection');
  adviseOnMetadata(log, manifest);
  const homepage = manifest.get('homepage');
  if (homepage.text !== undefined && !URL.canParse(homepage.text))
    log.add(
      'objection',
      'invalid-value',
      homepage.at,
      '"homepage" is not a URL',
      'Give the whole address, with https://.',
    );
  for (const option of manifest.get('userConfig').members()) checkOption(log, option);
}

/** The host goes by where a package was fetched from, which a working tree does not show. */
export const isAnthropic = (person: Field): boolean =>
  person.members().some(({ text = '' }) => /^Anthropic\b|@anthropic\.com$/.test(text));

function checkName(log: Problems, name: Field, author: Field): void {
  const { text = '', at } = name;
  const fix = 'Use lower-case letters, digits and hyphens.';
  if (text === '' || text.includes(' ')) refusePluginName(log, name, 'reject');
  else if (
    /^(?:claude|anthropics?)(?:-|$)|^cc-plugin-|official-(?:claude|anthropic)|(?:claude|anthropic)-official/i.test(
      text,
    ) &&
    !isAnthropic(author)
  )
    log.add(
      'objection',
      'invalid-name',
      at,
      `the name ${quote(text)} is reserved for Anthropic's own plugins`,
      "Choose a name that does not start with the host's brand.",
    );
  else if (!/^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(text))
    log.add('objection', 'invalid-name', at, `the name ${quote(text)} is not lower-case words joined by hyphens`, fix);
}

function checkOption(log: Problems, option: Field): void {
  if (!/^[A-Za-z_]\w*$/.test(option.name))
    log.add(
      'reject',
      'invalid-name',
      option.keyAt,
      `an option cannot be called ${quote(option.name)}`,
      'Use letters, digits and underscores.',
    );
  if (!expectType(log, option, 'object', 'reject')) return;
  if (requireKey(log, option, 'type', 'string', 'reject'))
    expectOneOf(log, option.get('type'), ['string', 'number', 'boolean', 'directory', 'file'], 'reject');
  requireKey(log, option, 'title', 'string', 'reject');
  requireKey(log, option, 'description', 'string', 'reject');
  expectTypes(log, option, OPTION, 'reject');
  unknownKeys(log, option, ['type', 'title', 'description', 'default', ...Object.keys(OPTION)], 'reject');
}
