import { isObject, type JsonObject } from '@plugproof/core';
import { objectOf } from '../values.ts';

const MAPS = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];
const SCHEMAS = [
  'items',
  'prefixItems',
  'additionalItems',
  'additionalProperties',
  'unevaluatedItems',
  'unevaluatedProperties',
  'contains',
  'propertyNames',
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'if',
  'then',
  'else',
];

export interface Subschema {
  readonly schema: JsonObject;
  /** The nearest property's name, for a message. */
  readonly name: string;
}

/** A schema and all within it. Values under `default`, `enum` and `examples` are data, and are not entered. */
export function subschemas(root: unknown): Subschema[] {
  const found: Subschema[] = isObject(root) ? [{ schema: root, name: 'the root' }] : [];
  for (const { schema, name } of found) {
    for (const keyword of MAPS) {
      for (const [key, inner] of Object.entries(objectOf(schema[keyword]))) {
        if (isObject(inner)) found.push({ schema: inner, name: key });
      }
    }
    for (const inner of SCHEMAS.flatMap((keyword) => schema[keyword]))
      if (isObject(inner)) found.push({ schema: inner, name });
  }
  return found;
}

export const propertiesOf = (schema: unknown): [string, unknown][] =>
  Object.entries(objectOf(objectOf(schema).properties));
