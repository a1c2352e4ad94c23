import { fromPointer, isObject, type JsonObject, suggest, toPointer, truncate } from '@plugproof/core';

interface SchemaError {
  readonly keyword: string;
  readonly instancePath: string;
  readonly schemaPath: string;
  readonly propertyName?: string;
  readonly params: JsonObject;
  readonly parentSchema: JsonObject;
  readonly data: unknown;
}

/** A schema compiled by `scripts/generate.ts`. */
export interface CompiledSchema {
  (value: unknown): boolean;
  readonly errors?: readonly SchemaError[] | null;
}

export interface SchemaViolation {
  readonly kind: 'missing' | 'unknown-key' | 'wrong-type' | 'invalid';
  /** The field at fault. For `missing`, where it should be. */
  readonly pointer: string;
  /** Never quotes a value, which may be a secret. */
  readonly message: string;
  /** For `unknown-key`: the key that was probably meant. */
  readonly suggestion?: string;
  readonly tooLong?: boolean;
}

/** At most one violation for each field, in plain words. */
export function violations(validate: CompiledSchema, value: unknown): SchemaViolation[] {
  if (validate(value)) return [];
  const errors = validate.errors ?? [];
  const unions = new Map<string, string>();
  for (const { keyword, instancePath, schemaPath } of errors)
    if (keyword === 'anyOf' || keyword === 'oneOf') unions.set(instancePath, `${schemaPath}/`);
  // When a union fails, only that is reported, and not the errors of each of its branches.
  const inUnion = ({ instancePath, schemaPath }: SchemaError) =>
    [instancePath, instancePath.replace(/\/[^/]*$/, '')].some((path) =>
      schemaPath.startsWith(unions.get(path) ?? '\0'),
    );
  const found = new Map<string, SchemaViolation>();
  for (const error of errors) {
    if (error.keyword === 'if' || error.keyword === 'propertyNames' || inUnion(error)) continue;
    const violation = describe(error);
    if (!found.has(violation.pointer)) found.set(violation.pointer, violation);
  }
  // A misspelt required key is one cause, and the missing key's message names it.
  for (const { pointer, suggestion } of [...found.values()]) {
    if (!suggestion) continue;
    const meant = found.get(pointer.slice(0, pointer.lastIndexOf('/')) + toPointer(suggestion));
    if (meant?.kind !== 'missing') continue;
    found.delete(pointer);
    found.set(meant.pointer, { ...meant, message: `${meant.message}; ${fieldName(pointer)} looks like a misspelling` });
  }
  return [...found.values()];
}

/** A pointer as a programmer writes it: `packages[0].version`. */
export function fieldName(pointer: string): string {
  const path = fromPointer(pointer).map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`));
  return pointer ? `"${truncate(path.join('').replace(/^\./, ''), 120)}"` : 'the file';
}

function describe(error: SchemaError): SchemaViolation {
  const { keyword, instancePath, params, parentSchema, propertyName, data } = error;
  if (keyword === 'required') {
    const pointer = instancePath + toPointer(String(params.missingProperty));
    return { kind: 'missing', pointer, message: `${fieldName(pointer)} is missing` };
  }
  if (keyword === 'additionalProperties') {
    const key = String(params.additionalProperty);
    const pointer = instancePath + toPointer(key);
    const unused = Object.keys(parentSchema.properties ?? {}).filter((name) => !(isObject(data) && name in data));
    const suggestion = suggest(key, unused) ?? unused.find((name) => name.toLowerCase() === `is${key.toLowerCase()}`);
    return { kind: 'unknown-key', pointer, message: `${fieldName(pointer)} is not a known key`, suggestion };
  }
  const pointer = propertyName === undefined ? instancePath : instancePath + toPointer(propertyName);
  return {
    kind: keyword === 'type' ? 'wrong-type' : 'invalid',
    pointer,
    message: `${fieldName(pointer)} must ${expectation(error)}`,
    ...(keyword === 'maxLength' && { tooLong: true }),
  };
}

const TYPES: Readonly<Record<string, string>> = {
  array: 'a list',
  boolean: 'true or false',
  integer: 'a whole number',
  object: 'an object',
  null: 'null',
};

const either = (words: readonly string[]): string => words.join(', ').replace(/, (?!.*, )/, ' or ');

function expectation({ keyword, params, parentSchema, data }: SchemaError): string {
  switch (keyword) {
    case 'type':
      return `be ${either([params.type].flat().map((type) => TYPES[String(type)] ?? `a ${type}`))}`;
    case 'enum':
    case 'const':
      return `be ${either([params.allowedValues ?? params.allowedValue].flat().map((value) => JSON.stringify(value)))}`;
    case 'maxLength':
      return `have at most ${params.limit} characters; it has ${[...String(data)].length}`;
    case 'minLength':
    case 'minItems':
    case 'minProperties':
      return params.limit === 1 ? 'not be empty' : `have a length of at least ${params.limit}`;
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return `be ${params.comparison} ${params.limit}`;
    case 'uniqueItems':
      return 'not repeat an item';
    case 'format':
      return params.format === 'email' ? 'be an email address' : 'be an absolute URL';
    default:
      if (typeof parentSchema.title === 'string') return `be ${parentSchema.title}`;
      return keyword === 'pattern' ? `match ${params.pattern}` : 'have one of its documented forms';
  }
}
