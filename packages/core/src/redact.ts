import { findSecrets, isNamedSecret } from './secrets.ts';

export const REDACTED = '[redacted]';

/** Hides the given secret values, also where they are encoded, and anything that has the shape of a credential. */
export const redact = (text: string, secrets: Iterable<string> = []): string => hide(text, spellings(secrets));

/** `redact` over every string and key of a JSON value. A field's name, or the flag before an argument, counts too. */
export function redactDeep<T>(value: T, secrets: readonly string[] = []): T {
  const known = spellings(secrets);
  const walk = (item: unknown, name: unknown): unknown => {
    if (typeof item === 'string') {
      return typeof name === 'string' && isNamedSecret(name, item) ? REDACTED : hide(item, known);
    }
    if (Array.isArray(item)) return item.map((inner, index) => walk(inner, flagOf(item[index - 1])));
    if (typeof item !== 'object' || item === null) return item;
    return Object.fromEntries(Object.entries(item).map(([key, inner]) => [hide(key, known), walk(inner, key)]));
  };
  return walk(value, undefined) as T;
}

const flagOf = (value: unknown): string | undefined =>
  typeof value === 'string' && /^--[\w-]+$/.test(value) ? value : undefined;

/** How a program is likely to print each secret. Anything shorter than four characters would blot out ordinary text. */
function spellings(secrets: Iterable<string>): string[] {
  const all = new Set<string>();
  for (const secret of secrets) {
    if (secret.length < 4) continue;
    const bytes = Buffer.from(secret);
    all.add(secret).add(JSON.stringify(secret).slice(1, -1)).add(encodeURIComponent(bytes.toString()));
    if (secret.length < 8) continue;
    all.add(bytes.toString('base64').replace(/=+$/, '')).add(bytes.toString('base64url')).add(bytes.toString('hex'));
    // Output is often handled a line at a time, and a header's scheme is often left off.
    for (const part of secret.replace(/^(?:bearer|basic|token) /i, '').split(/\r?\n/)) {
      if (part.length >= 8) all.add(part);
    }
  }
  return [...all];
}

/** All spans are found in the original text, so that hiding one secret cannot uncover a part of another. */
function hide(text: string, known: readonly string[]): string {
  const found = findSecrets(text);
  if (found.length === 0 && known.length === 0) return text;
  const spans = found.map(({ offset, length }): [number, number] => [offset, offset + length]);
  for (const secret of known) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
      spans.push([at, at + secret.length]);
    }
  }
  let result = '';
  let done = 0;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= done) result += text.slice(done, start) + REDACTED;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}
