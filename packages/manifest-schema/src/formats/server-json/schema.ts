import {
  anyObject,
  boolean,
  byType,
  listOf,
  mapOf,
  matching,
  nonEmpty,
  object,
  oneOf,
  ref,
  type Schema,
  string,
  uri,
} from '../../schema/build.ts';

/** The registry entry as the schema of one date describes it. */
function entry(date: string): Schema {
  const since = (first: string, fields: Record<string, Schema>) => (date >= first ? fields : {});
  const spell = (key: string) => (date < '2025-09-16' ? key.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`) : key);
  const fields = (properties: Record<string, Schema>, ...required: string[]) =>
    object(
      Object.fromEntries(Object.entries(properties).map(([key, schema]) => [spell(key), schema])),
      ...required.map(spell),
    );

  const short = { ...nonEmpty, maxLength: 100 };
  const input = {
    description: string,
    value: string,
    default: string,
    choices: listOf(string),
    format: oneOf('string', 'number', 'boolean', 'filepath'),
    isRequired: boolean,
    isSecret: boolean,
    ...since('2025-10-11', { placeholder: string }),
  };
  const variables = mapOf(ref('input'));
  const argument = { ...input, variables, type: {}, isRepeated: boolean };
  const template = matching('^https?://[^\\s]+$', 'an http or https URL');
  const endpoints = (extra: Record<string, Schema>) => {
    const endpoint = (url: Schema) =>
      object({ type: {}, url, ...since('2025-12-11', { url: template }), headers: ref('pairs'), ...extra }, 'url');
    return { 'streamable-http': endpoint(string), sse: endpoint(uri) };
  };
  const icon = {
    src: { ...uri, maxLength: 255 },
    mimeType: oneOf('image/png', 'image/jpeg', 'image/jpg', 'image/svg+xml', 'image/webp'),
    sizes: listOf(matching('^(\\d+x\\d+|any)$', 'a size such as "48x48", or "any"')),
    theme: oneOf('light', 'dark'),
  };
  const registryPackage = fields(
    {
      registryType: string,
      registryBaseUrl: uri,
      identifier: string,
      version: { ...nonEmpty, not: { const: 'latest' }, title: 'one exact version, not "latest"' },
      fileSha256: matching('^[a-f0-9]{64}$', '64 lower-case hex digits'),
      runtimeHint: string,
      transport: byType({ stdio: object({ type: {} }), ...endpoints({}) }),
      runtimeArguments: ref('arguments'),
      packageArguments: ref('arguments'),
      environmentVariables: ref('pairs'),
    },
    'registryType',
    'identifier',
    'transport',
    ...(date < '2025-10-11' ? ['version'] : []),
  );

  return {
    ...fields(
      {
        $schema: uri,
        name: {
          ...matching('^[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+$', 'NAMESPACE/NAME, such as "com.example/notes"'),
          maxLength: 200,
        },
        description: short,
        version: { ...string, maxLength: 255 },
        websiteUrl: uri,
        repository: object({ url: uri, source: string, id: string, subfolder: string }, 'url', 'source'),
        packages: listOf(registryPackage),
        remotes: listOf(byType(endpoints(since('2025-12-11', { variables })))),
        _meta: { ...anyObject, properties: { 'io.modelcontextprotocol.registry/publisher-provided': anyObject } },
        ...(date < '2025-09-29' && { status: oneOf('active', 'deprecated', 'deleted') }),
        ...since('2025-10-11', { title: short, icons: listOf(object(icon, 'src')) }),
      },
      'name',
      'description',
      'version',
    ),
    definitions: {
      input: fields(input),
      pairs: listOf(fields({ ...input, variables, name: string }, 'name')),
      arguments: listOf(
        byType({
          positional: {
            ...fields({ ...argument, valueHint: string, name: {} }),
            anyOf: [{ required: ['value'] }, { required: [spell('valueHint')] }],
            title: `an argument with a "value" or a "${spell('valueHint')}"`,
          },
          named: fields({ ...argument, name: string, valueHint: {} }, 'name'),
        }),
      ),
    },
  };
}

export const july = entry('2025-07-09');
export const midSeptember = entry('2025-09-16');
export const lateSeptember = entry('2025-09-29');
export const october = entry('2025-10-11');
export const december = entry('2025-12-11');
