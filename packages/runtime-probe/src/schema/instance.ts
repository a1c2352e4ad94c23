import { isObject, reasonOf } from '@plugproof/core';
import { asText } from '../values.ts';
import { bounded } from './bounded.ts';
import { fieldName } from './errors.ts';

export type Fit =
  | { readonly kind: 'fits' }
  | { readonly kind: 'unknown'; readonly reason: string }
  | { readonly kind: 'breaks'; readonly problems: readonly string[] };

/** These say only that something inside them failed. */
const WRAPPERS = /^(?:properties|items|prefixItems|\$ref|allOf|if|false)$/;

/**
 * Validates a value against a schema that a server supplied. It uses an interpreter, which loads much faster than a
 * compiler, makes no code of the server's text and fetches nothing.
 */
export async function fits(schema: unknown, value: unknown): Promise<Fit> {
  if (!isObject(schema)) return { kind: 'unknown', reason: 'the schema is not an object' };
  const { Validator } = await import('@cfworker/json-schema');
  const draft = /draft-0[4-7]/.test(asText(schema.$schema)) ? '7' : '2020-12';
  // The interpreter asks `key in value`, which would find `constructor` on an ordinary object.
  const bare = (_key: string, item: unknown) => (isObject(item) ? Object.assign(Object.create(null), item) : item);
  try {
    const result = bounded(() =>
      new Validator(structuredClone(schema), draft).validate(JSON.parse(JSON.stringify(value), bare)),
    );
    if (!result) return { kind: 'unknown', reason: 'validation took too long' };
    if (result.valid) return { kind: 'fits' };
    const inner = result.errors.filter(({ keyword }) => !WRAPPERS.test(keyword));
    const problems = (inner.length > 0 ? inner : result.errors).slice(0, 5).map(({ instanceLocation, error }) => {
      const field = fieldName(decodeURI(instanceLocation.slice(1)));
      return `${field ? `${field}: ` : ''}${error.replace(/^Instance /, '')}`;
    });
    return { kind: 'breaks', problems };
  } catch (error) {
    return { kind: 'unknown', reason: `the schema cannot be used (${reasonOf(error).split(/\.? {2}|\n/)[0]})` };
  }
}
