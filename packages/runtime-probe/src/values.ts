// A server may send any JSON in any place. These read such a value as the kind that is expected there.

import { isObject, type JsonObject } from '@plugproof/core';

/** A server's value as text. `String()` would throw on an object such as `{"toString":1}`. */
export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? 'nothing');

export const stringOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const numberOf = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);
