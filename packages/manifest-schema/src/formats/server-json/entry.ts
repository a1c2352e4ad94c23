import type { Field } from '../../field.ts';

/** A variable, header or argument of a registry entry. */
export interface Input {
  readonly field: Field;
  /** The variable, the header or the flag. Absent for a positional argument. */
  readonly name?: string;
  readonly valueHint?: string;
  readonly value?: string;
  readonly default?: string;
  readonly description?: string;
  readonly format?: string;
  readonly choices: readonly string[];
  readonly required: boolean;
  readonly secret: boolean;
  readonly repeated: boolean;
  readonly variables: ReadonlyMap<string, Input>;
}

export interface RegistryEndpoint {
  readonly field: Field;
  readonly type?: string;
  readonly url?: string;
  readonly headers: readonly Input[];
  readonly variables: ReadonlyMap<string, Input>;
}

export interface RegistryPackage {
  readonly field: Field;
  readonly registryType?: string;
  readonly registryBaseUrl?: string;
  readonly identifier?: string;
  readonly version?: string;
  readonly runtimeHint?: string;
  readonly transport: RegistryEndpoint;
  readonly runtimeArguments: readonly Input[];
  readonly packageArguments: readonly Input[];
  readonly environmentVariables: readonly Input[];
}

/** A `server.json` of any date, the early drafts included, in today's terms. */
export interface RegistryEntry {
  readonly name?: string;
  readonly description?: string;
  readonly status?: string;
  readonly version: Field;
  readonly packages: readonly RegistryPackage[];
  readonly remotes: readonly RegistryEndpoint[];
}

/** Takes what it can: a field of the wrong type reads as absent. */
export const parseEntry = (root: Field): RegistryEntry => ({
  name: root.get('name').text,
  description: root.get('description').text,
  status: root.get('status').text,
  version: inAnySpelling(root, 'version', root.get('version_detail', 'version')),
  packages: objects(root.get('packages')).map(parsePackage),
  remotes: objects(root.get('remotes')).map(parseEndpoint),
});

/** The key in camelCase, in the snake_case of older schemas, or failing both, where the drafts had it. */
export function inAnySpelling(parent: Field, key: string, draft?: Field): Field {
  const current = parent.get(key);
  const old = parent.get(key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
  return [current, old, draft].find((field) => field?.present) ?? current;
}

const objects = (list: Field): Field[] => list.items().filter((item) => item.object);

function parsePackage(field: Field): RegistryPackage {
  const type = inAnySpelling(field, 'registryType', field.get('registry_name')).text;
  const inputs = (key: string) => objects(inAnySpelling(field, key)).map(parseInput);
  return {
    field,
    registryType: type === 'docker' ? 'oci' : type,
    registryBaseUrl: inAnySpelling(field, 'registryBaseUrl').text,
    identifier: inAnySpelling(field, 'identifier', field.get('name')).text,
    version: field.get('version').text,
    runtimeHint: inAnySpelling(field, 'runtimeHint').text,
    transport: parseEndpoint(field.get('transport')),
    runtimeArguments: inputs('runtimeArguments'),
    packageArguments: inputs('packageArguments'),
    environmentVariables: inputs('environmentVariables'),
  };
}

const parseEndpoint = (field: Field): RegistryEndpoint => ({
  field,
  type: inAnySpelling(field, 'type', field.get('transport_type')).text,
  url: field.get('url').text,
  headers: objects(field.get('headers')).map(parseInput),
  variables: parseVariables(field),
});

const parseVariables = (parent: Field): Map<string, Input> =>
  new Map(
    parent
      .get('variables')
      .members()
      .map((field) => [field.name, parseInput(field)]),
  );

const parseInput = (field: Field): Input => ({
  field,
  name: field.get('type').text === 'positional' ? undefined : field.get('name').text,
  valueHint: inAnySpelling(field, 'valueHint').text,
  value: field.get('value').scalar,
  default: field.get('default').scalar,
  description: field.get('description').text,
  format: field.get('format').text,
  choices: field
    .get('choices')
    .items()
    .flatMap((choice) => choice.scalar ?? []),
  required: inAnySpelling(field, 'isRequired', field.get('required')).value === true,
  secret: inAnySpelling(field, 'isSecret', field.get('secret')).value === true,
  repeated: inAnySpelling(field, 'isRepeated').value === true,
  variables: parseVariables(field),
});
