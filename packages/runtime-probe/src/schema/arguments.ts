import { isObject, type JsonObject, PLACEHOLDER_HOST, valueAt } from '@plugproof/core';
import { listOf, objectOf } from '../values.ts';
import { bounded } from './bounded.ts';

const WORD = 'example';

/** Names under `.invalid` and the documentation addresses lead nowhere, even with the network open. */
const BY_FORMAT: Readonly<Record<string, string>> = {
  date: '2025-01-15',
  'date-time': '2025-01-15T12:00:00Z',
  time: '12:00:00Z',
  duration: 'P1D',
  email: `user@${PLACEHOLDER_HOST}`,
  hostname: PLACEHOLDER_HOST,
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  uri: `https://${PLACEHOLDER_HOST}/`,
  url: `https://${PLACEHOLDER_HOST}/`,
  uuid: '123e4567-e89b-42d3-a456-426614174000',
  byte: 'ZXhhbXBsZQ==',
  'json-pointer': '/example',
};

/** Values that one tool's arguments may hold, and characters in one of them. */
const MOST = 1000;

interface ArgumentWalk {
  readonly root: unknown;
  left: number;
}

/** The smallest arguments that a tool's schema is likely to accept: required properties only. */
export function makeArguments(schema: unknown): JsonObject {
  const value = make(schema, { root: schema, left: MOST }, 0);
  return isObject(value) ? value : {};
}

const numberOf = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

function make(given: unknown, walk: ArgumentWalk, depth: number): unknown {
  if (walk.left-- <= 0 || depth > 16) return null;
  const schema = flatten(given, walk);
  if ('const' in schema) return schema.const;
  const stated = [schema.default, ...listOf(schema.examples), schema.example, ...listOf(schema.enum)];
  const chosen = stated.find((value) => value !== undefined && value !== null);
  if (chosen !== undefined) return chosen;
  const type = [schema.type].flat().find((name) => name !== 'null');
  if (type === 'object' || (!type && schema.properties)) {
    const names = listOf(schema.required).filter((name) => typeof name === 'string');
    return Object.fromEntries(names.map((name) => [name, make(objectOf(schema.properties)[name], walk, depth + 1)]));
  }
  if (type === 'array' || (!type && schema.items)) return makeArray(schema, walk, depth);
  if (type === 'number' || type === 'integer') return makeNumber(schema, type === 'integer');
  if (type === 'boolean') return false;
  return schema.type === 'null' ? null : makeString(schema);
}

/** Merges in a local `$ref`, every `allOf` and the first alternative that is not null. */
function flatten(given: unknown, walk: ArgumentWalk, depth = 0): JsonObject {
  const { $ref, allOf, anyOf, oneOf, ...own } = objectOf(given);
  if (walk.left-- <= 0 || depth > 16) return own;
  const target = typeof $ref === 'string' && $ref.startsWith('#') ? valueAt(walk.root, $ref.slice(1)) : undefined;
  const choices = [anyOf, oneOf].map((list) => listOf(list).find((choice) => objectOf(choice).type !== 'null'));
  let merged: JsonObject = own;
  for (const part of [target, ...listOf(allOf), ...choices].filter(isObject)) {
    const flat = flatten(part, walk, depth + 1);
    const required = [...new Set([...listOf(merged.required), ...listOf(flat.required)])];
    const properties = (merged.properties ?? flat.properties) && {
      ...objectOf(flat.properties),
      ...objectOf(merged.properties),
    };
    merged = Object.assign({ ...flat }, merged, { required, properties });
  }
  return merged;
}

function makeArray(schema: JsonObject, walk: ArgumentWalk, depth: number): unknown[] {
  const tuple = listOf(schema.prefixItems ?? schema.items);
  // One item exercises more of a tool than none, but a recursive schema has to end.
  const wanted = Math.max(numberOf(schema.minItems) ?? 0, tuple.length || Number(depth < 4));
  const length = Math.min(wanted, numberOf(schema.maxItems) ?? wanted, Math.max(walk.left, 0));
  return Array.from({ length }, (_, index) => {
    const item = make(tuple[index] ?? schema.items, walk, depth + 1);
    if (!schema.uniqueItems || index === 0) return item;
    const next = listOf(objectOf(schema.items).enum)[index];
    return next ?? (typeof item === 'number' ? item + index : typeof item === 'string' ? `${item}${index}` : item);
  });
}

function makeNumber(schema: JsonObject, whole: boolean): number {
  const [above, below] = [
    numberOf(schema.exclusiveMinimum) ?? -Infinity,
    numberOf(schema.exclusiveMaximum) ?? Infinity,
  ];
  const low = Math.max(numberOf(schema.minimum) ?? -Infinity, above);
  const high = Math.min(numberOf(schema.maximum) ?? Infinity, below);
  const step = numberOf(schema.multipleOf) || 1;
  const near = Math.ceil(Math.min(Math.max(1, low), high) / step) * step;
  const allowed = (value: number) => value >= low && value <= high && value > above && value < below;
  return [near, near + step, near - step, ...(whole ? [] : [(low + high) / 2])].find(allowed) ?? near;
}

function makeString({ format, pattern, minLength, maxLength }: JsonObject): string {
  if (typeof format === 'string' && Object.hasOwn(BY_FORMAT, format)) return BY_FORMAT[format] ?? WORD;
  const sized = (text: string) =>
    text.padEnd(Math.min(numberOf(minLength) ?? 0, MOST), text.at(-1)).slice(0, numberOf(maxLength));
  if (typeof pattern !== 'string') return sized(WORD);
  const candidates = [WORD, '1', 'A', 'US', 'example/example', '1.0.0', ...Object.values(BY_FORMAT)].map(sized);
  try {
    const expression = new RegExp(pattern, 'u');
    return bounded(() => candidates.find((text) => expression.test(text)), 100) ?? sized(WORD);
  } catch {
    // Not a JavaScript pattern. The server is left to judge the argument.
    return sized(WORD);
  }
}
