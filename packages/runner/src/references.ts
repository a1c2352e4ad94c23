import { isObject } from '@plugproof/core';

export interface Reference {
  readonly id: string;
  /** Absent for the result's text. */
  readonly pointer?: string;
}

/** Only `${steps.…}` is ours, so shell and template text in an argument needs no escaping. `$${steps.…}` is literal. */
const REFERENCE = /(\$?)\$\{steps\.([^/{}]*)(\/[^{}]*)?\}/g;

/** A string that is one reference becomes the value itself, whatever its type. */
export function substitute(value: unknown, lookUp: (reference: Reference) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => substitute(item, lookUp));
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, substitute(item, lookUp)]));
  }
  if (typeof value !== 'string') return value;
  const [first] = value.matchAll(REFERENCE);
  if (first?.[0] === value && !first[1]) return lookUp({ id: first[2] ?? '', pointer: first[3] });
  return value.replace(REFERENCE, (match: string, escaped: string, id: string, pointer?: string) =>
    escaped ? match.slice(1) : asText(lookUp({ id, pointer })),
  );
}

export function referencesIn(args: unknown): Reference[] {
  const found: Reference[] = [];
  substitute(args, (reference) => found.push(reference));
  return found;
}

export const asText = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));
