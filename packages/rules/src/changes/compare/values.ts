import { compareText, isObject, truncate } from '@plugproof/core';

/** JSON with its keys in order, so that equal values give equal text. */
export const canonical = (value: unknown): string =>
  JSON.stringify(value, (_, inner) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => compareText(a, b))) : inner,
  ) ?? '';

export const shown = (value: unknown): string => (value === undefined ? 'unset' : truncate(canonical(value), 80));

/** The two texts, if they differ in more than white space. */
export function reworded(old: unknown, next: unknown): { before: string; after: string } | undefined {
  const textOf = (value: unknown) => (typeof value === 'string' ? value : canonical(value)).trim();
  const [before, after] = [textOf(old), textOf(next)];
  return before.replace(/[ \t\r\n]+/g, ' ') === after.replace(/[ \t\r\n]+/g, ' ') ? undefined : { before, after };
}
