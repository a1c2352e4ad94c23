import { isObject } from '@plugproof/core';

/** Says where and how a value departs from a shape, or nothing if it does not. */
export type Shape = (value: unknown, at: string) => string | undefined;

const is =
  (what: string, holds: (value: unknown) => boolean): Shape =>
  (value, at) =>
    holds(value) ? undefined : `${at || 'it'} ${value === undefined ? 'is missing' : `must be ${what}`}`;

export const text = is('a string', (value) => typeof value === 'string');
export const number = is('a number', Number.isFinite);
export const flag = is('true or false', (value) => typeof value === 'boolean');
export const position = is('a whole number from 1', (value) => Number.isSafeInteger(value) && Number(value) >= 1);
export const oneOf = (...values: readonly string[]): Shape =>
  is(`one of ${values.join(', ')}`, (value) => values.includes(value as string));

function first<T>(items: Iterable<T>, faultOf: (item: T) => string | undefined): string | undefined {
  for (const item of items) {
    const fault = faultOf(item);
    if (fault) return fault;
  }
  return undefined;
}

export const list =
  (item: Shape): Shape =>
  (value, at) =>
    Array.isArray(value)
      ? first(value.entries(), ([index, each]) => item(each, `${at}/${index}`))
      : is('a list', () => false)(value, at);

export const map =
  (item: Shape): Shape =>
  (value, at) =>
    isObject(value)
      ? first(Object.entries(value), ([key, each]) => item(each, `${at}/${key}`))
      : is('an object', () => false)(value, at);

/** Other keys pass: a later plugproof may add some within one format version. */
export function object(
  required: Readonly<Record<string, Shape>>,
  optional: Readonly<Record<string, Shape>> = {},
): Shape {
  const fields = Object.entries({ ...required, ...optional });
  return (value, at) =>
    isObject(value)
      ? first(fields, ([key, shape]) =>
          value[key] === undefined && key in optional ? undefined : shape(value[key], `${at}/${key}`),
        )
      : is('an object', () => false)(value, at);
}
