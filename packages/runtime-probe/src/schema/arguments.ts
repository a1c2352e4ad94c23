import { isObject, type JsonObject, valueAt } from '@plugproof/core';
import { listOf, numberOf, objectOf } from '../values.ts';
import { makeString, markersOf } from './strings.ts';

/** Values that one tool's arguments may hold. */
const MOST = 1000;

/** A URL, an address or a name with a dot, any of which may be a real host. */
const MAY_NAME_HOST = /:\/\/|\w\.[a-z]{2}|\d+(?:\.\d+){3}|\blocalhost\b|::/i;
/** A path outside the working folder, or a line for a shell. */
const MAY_REACH_OUT = /(?:^|[\s"])(?:[/~]|\.\.)|[|;`$]/;

export interface ArgumentOptions {
  /** Optional properties to fill as well. */
  readonly also?: readonly string[];
  /** Told of each marker that an argument holds. */
  readonly onMarker?: (argument: string, marker: string) => void;
}

interface ArgumentWalk extends ArgumentOptions {
  readonly root: unknown;
  left: number;
}

/** The smallest arguments that a tool's schema is likely to accept: required properties only. */
export function makeArguments(schema: unknown, options: ArgumentOptions = {}): JsonObject {
  const value = make(schema, '', { ...options, root: schema, left: MOST }, 0);
  return isObject(value) ? value : {};
}

const wordsOf = (text: string) => ` ${text.replace(/([a-z])([A-Z])/g, '$1 $2')}`.replace(/[\W_]+/g, ' ').toLowerCase();

/** The optional properties that a tool's error asks for, as in "either id or url is required". */
export function askedFor(schema: unknown, error: string): string[] {
  if (
    !/required|missing|either|\bno [\w ]{1,30} (?:provided|given|specified)|at least one|must (?:be )?(?:provid|specif|suppl|set|giv)/i.test(
      error,
    )
  )
    return [];
  const { properties, required } = flatten(schema, { root: schema, left: MOST });
  const optional = Object.keys(objectOf(properties)).filter((name) => !listOf(required).includes(name));
  // A message may call `project_id` "projectId" or "project ID".
  const text = `${wordsOf(error)} `;
  const names = optional.filter((name) => text.includes(`${wordsOf(name)} `));
  if (names.length === 0) return /at least one/i.test(error) ? optional.slice(0, 1) : [];
  return /\b(?:or|either|one of)\b/i.test(error) ? names.slice(0, 1) : names;
}

/** What an author's example makes a tool do would be our doing, so one that points at anything real is passed over. */
const isHarmless = (value: unknown): boolean =>
  value !== undefined && value !== null && ![MAY_NAME_HOST, MAY_REACH_OUT].some((it) => it.test(JSON.stringify(value)));

function make(given: unknown, name: string, walk: ArgumentWalk, depth: number): unknown {
  if (walk.left-- <= 0 || depth > 16) return null;
  const schema = flatten(given, walk);
  if ('const' in schema) return schema.const;
  const choices = listOf(schema.enum).filter((value) => value !== null);
  const suggested = [schema.default, ...listOf(schema.examples), schema.example];
  if (choices.length > 0) return suggested.find((value) => choices.some((choice) => choice === value)) ?? choices[0];
  const stated = suggested.filter(isHarmless);
  if (stated.length > 0 && typeof stated[0] !== 'string') return stated[0];
  const type = [schema.type].flat().find((each) => each !== 'null');
  if (type === 'object' || (!type && schema.properties)) {
    const keys = [...listOf(schema.required), ...((depth === 0 && walk.also) || [])];
    const property = (key: string) => make(objectOf(schema.properties)[key], key, walk, depth + 1);
    return Object.fromEntries(keys.filter((key) => typeof key === 'string').map((key) => [key, property(key)]));
  }
  if (type === 'array' || (!type && schema.items)) return makeArray(schema, name, walk, depth);
  if (type === 'number' || type === 'integer') return makeNumber(schema, type === 'integer');
  if (type === 'boolean') return false;
  if (schema.type === 'null') return null;
  const text = makeString(
    name,
    schema,
    stated.filter((value): value is string => typeof value === 'string' && value !== ''),
  );
  for (const marker of markersOf(name)) if (text.includes(marker)) walk.onMarker?.(name, marker);
  return text;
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

function makeArray(schema: JsonObject, name: string, walk: ArgumentWalk, depth: number): unknown[] {
  const tuple = listOf(schema.prefixItems ?? schema.items);
  // One item exercises more of a tool than none, but a recursive schema has to end.
  const wanted = Math.max(numberOf(schema.minItems) ?? 0, tuple.length || Number(depth < 4));
  const length = Math.min(wanted, numberOf(schema.maxItems) ?? wanted, Math.max(walk.left, 0));
  return Array.from({ length }, (_, index) => {
    const item = make(tuple[index] ?? schema.items, name, walk, depth + 1);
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
