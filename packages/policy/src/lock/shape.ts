// `serve` checks the lock at each start, so this is a few functions and not a compiled JSON Schema.
import { isObject, toPointer } from '@plugproof/core';

/** Gives the first fault of a value, such as `/servers/a/args must be a list`. */
export type Shape = (value: unknown, at: string) => string | undefined;

export const holds =
  (what: string, test: (value: unknown) => boolean): Shape =>
  (value, at) =>
    test(value) ? undefined : `${at} ${value === undefined ? 'is missing' : `must be ${what}`}`;

export const matching = (what: string, pattern: RegExp): Shape =>
  holds(what, (value) => typeof value === 'string' && pattern.test(value));

export const oneOf = (...values: readonly unknown[]): Shape =>
  holds(values.map((value) => JSON.stringify(value)).join(' or '), (value) => values.includes(value));

export const optional =
  (shape: Shape): Shape =>
  (value, at) =>
    value === undefined ? undefined : shape(value, at);

export const anyObject = holds('an object', isObject);

const firstFault = (entries: readonly (readonly [string | number, unknown, Shape])[], at: string) => {
  for (const [key, value, shape] of entries) {
    const fault = shape(value, at + toPointer(key));
    if (fault) return fault;
  }
  return undefined;
};

export const listOf =
  (item: Shape): Shape =>
  (value, at) =>
    Array.isArray(value)
      ? firstFault(
          value.map((each, index) => [index, each, item]),
          at,
        )
      : holds('a list', () => false)(value, at);

export const mapOf =
  (item: Shape): Shape =>
  (value, at) =>
    isObject(value)
      ? firstFault(
          Object.entries(value).map(([key, each]) => [key, each, item]),
          at,
        )
      : anyObject(value, at);

/** An unknown key is a fault, since it may be a restriction that would otherwise be ignored. */
export const object =
  (fields: Readonly<Record<string, Shape>>): Shape =>
  (value, at) => {
    if (!isObject(value)) return anyObject(value, at);
    const unknown = Object.keys(value).find((key) => !Object.hasOwn(fields, key));
    if (unknown !== undefined) return `${at}${toPointer(unknown)} is no key that this plugproof knows`;
    return firstFault(
      Object.entries(fields).map(([key, shape]) => [key, value[key], shape]),
      at,
    );
  };
