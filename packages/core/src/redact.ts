import { findIndexed, indexSecrets, type SecretIndex, type SecretSpan } from './secret-index.ts';
import { findSecrets, isNamedSecret } from './secrets.ts';

export const REDACTED = '[redacted]';

/** Hides the given secret values, also where they are encoded or cut short, and anything that has the shape of a credential. */
export const redact = (text: string, secrets: Iterable<string> = []): string => hide(text, indexOf(secrets));

/** `redact` over every string and key of a JSON value. A field's name, or the flag before an argument, counts too. */
export function redactDeep<T>(value: T, secrets: readonly string[] = []): T {
  const known = indexOf(secrets);
  const walk = (item: unknown, name: unknown): unknown => {
    if (typeof item === 'string') {
      return typeof name === 'string' && isNamedSecret(name, item) ? REDACTED : hide(item, known);
    }
    if (Array.isArray(item)) return item.map((inner, index) => walk(inner, flagOf(item[index - 1])));
    if (typeof item !== 'object' || item === null) return item;
    return Object.fromEntries(
      Object.entries(item).map(([key, inner]) => [isFieldName(key) ? key : hide(key, known), walk(inner, key)]),
    );
  };
  return walk(value, undefined) as T;
}

/** A secret's value may be an everyday word such as `name`, and hiding that key would break the structure around it. */
const isFieldName = (key: string): boolean => /^[a-z]{1,12}(?:[A-Z][a-z]{1,12}){0,2}$/.test(key);

const flagOf = (value: unknown): string | undefined =>
  typeof value === 'string' && /^--[\w-]+$/.test(value) ? value : undefined;

const indexes = new WeakMap<object, { readonly list: readonly string[]; readonly index: SecretIndex }>();

/** Callers pass the same list for string after string, so it is indexed again only when it has changed. */
function indexOf(secrets: Iterable<string>): SecretIndex | undefined {
  const list = [...secrets];
  if (list.length === 0) return undefined;
  const known = indexes.get(Object(secrets));
  if (known?.list.length === list.length && known.list.every((secret, at) => secret === list[at])) return known.index;
  const index = indexSecrets(list);
  indexes.set(Object(secrets), { list, index });
  return index;
}

/** All spans are found in the original text, so that hiding one secret cannot uncover a part of another. */
function hide(text: string, known: SecretIndex | undefined): string {
  const spans = findSecrets(text)
    .map(({ offset, length }): SecretSpan => [offset, offset + length])
    .concat(known ? findIndexed(text, known) : []);
  let result = '';
  let done = 0;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= done) result += text.slice(done, start) + REDACTED;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}
