import { HOST_NAMES, type HostId } from '@plugproof/core';

type Part = string | number | false | undefined;

export const joined = (parts: readonly Part[], separator = ' · '): string => parts.filter(Boolean).join(separator);

/** `a, b, c and 4 more`. */
export const someOf = (names: readonly string[], most: number): string =>
  names.length > most + 1 ? `${names.slice(0, most).join(', ')} and ${names.length - most} more` : names.join(', ');

/** `toLocaleString` would load the locale tables, and differ between machines. */
export const thousands = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

/** A report from a later version may name a host that this one does not know. */
export const hostName = (host: HostId): string => (Object.hasOwn(HOST_NAMES, host) ? HOST_NAMES[host] : host);

export const unique = <T>(items: readonly T[]): T[] => [...new Set(items)];

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** A faulty server may send anything where text belongs. */
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));
