import { isObject, type JsonObject, valueAt } from '@plugproof/core';
import { listOf } from '../../values.ts';
import { canonical } from './values.ts';

const MAX_HOPS = 16;

/** A schema with local references and `allOf` folded in, so that the way it was written makes no difference. */
export function flatten(schema: unknown, root: unknown, hops = MAX_HOPS, seen = new Set<unknown>()): JsonObject {
  if (!isObject(schema)) return schema === false ? { enum: [] } : {};
  if (seen.has(schema)) return {};
  const { $ref, allOf, ...own } = schema;
  const local = typeof $ref === 'string' && /^#(\/|$)/.test($ref) ? valueAt(root, $ref.slice(1)) : undefined;
  if (hops === 0 || (local === undefined && !Array.isArray(allOf))) return schema;
  seen.add(schema);
  const parts = [...(local === undefined ? [{ $ref }] : [local]), ...listOf(allOf)];
  return [...parts.map((part) => flatten(part, root, hops - 1, seen)), own].reduce(overlay);
}

function overlay(under: JsonObject, over: JsonObject): JsonObject {
  return {
    ...under,
    ...over,
    ...(isObject(under.properties) &&
      isObject(over.properties) && { properties: { ...under.properties, ...over.properties } }),
    ...(Array.isArray(under.required) && { required: [...under.required, ...listOf(over.required)] }),
  };
}

function typeOfValue(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** The alternatives of a flat schema, each with one type at most. A list of types, `anyOf` and `oneOf` read alike. */
export function formsOf(schema: JsonObject, root: unknown, spend: () => void, hops = MAX_HOPS): JsonObject[] {
  spend();
  const { anyOf, oneOf, const: constant, ...own } = schema;
  const branches = listOf(anyOf ?? oneOf);
  if (branches.length > 0 && hops > 0) {
    return mergeValues(
      branches.flatMap((branch) => formsOf(overlay(own, flatten(branch, root)), root, spend, hops - 1)),
    );
  }
  const values = constant !== undefined ? [constant] : Array.isArray(own.enum) ? own.enum : undefined;
  if (!values) return Array.isArray(own.type) ? own.type.map((type) => ({ ...own, type })) : [own];
  return [...new Set(values.map(typeOfValue))].map((type) => ({
    ...own,
    type: type === 'number' && own.type === 'integer' ? 'integer' : type,
    enum: type === 'null' ? undefined : values.filter((value) => typeOfValue(value) === type),
  }));
}

/** A union of constants is an `enum`. */
function mergeValues(forms: readonly JsonObject[]): JsonObject[] {
  const merged: JsonObject[] = [];
  for (const form of forms) {
    const index = form.enum ? merged.findIndex((other) => other.enum && other.type === form.type) : -1;
    if (index < 0) merged.push(form);
    else merged[index] = { ...merged[index], enum: [...listOf(merged[index]?.enum), ...listOf(form.enum)] };
  }
  return merged;
}

/** Whether the type of one form admits every value of the other's type. */
export const covers = (wide: JsonObject, narrow: JsonObject): boolean =>
  wide.type === undefined || wide.type === narrow.type || (wide.type === 'number' && narrow.type === 'integer');

/** Two members of a union are different things when a property, such as `type`, has no value in common. */
export function areTaggedApart(
  { properties: old }: JsonObject,
  { properties: next }: JsonObject,
  roots: readonly [unknown, unknown],
): boolean {
  if (!isObject(old) || !isObject(next)) return false;
  const valuesOf = (schema: JsonObject) =>
    (schema.const === undefined ? listOf(schema.enum) : [schema.const]).map(canonical);
  return Object.keys(old).some((name) => {
    const [before, after] = [valuesOf(flatten(old[name], roots[0])), new Set(valuesOf(flatten(next[name], roots[1])))];
    return before.length > 0 && after.size > 0 && !before.some((value) => after.has(value));
  });
}
