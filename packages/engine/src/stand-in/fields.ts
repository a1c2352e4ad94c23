import { isObject } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';

export type Field = readonly [name: string, value: string];

const MAX_DEPTH = 8;
const MAX_VALUES = 20_000;

/** The fields of a body in JSON, JSON lines, a form or several parts. Any other body has none. */
export function fieldsOf(body: Buffer, contentType: string): Field[] {
  const text = body.toString();
  if (/^multipart\//i.test(contentType)) {
    const parts = text.matchAll(
      /^content-disposition: form-data; name="([^"\r\n]{1,200})"(;?).{0,500}\r\n\r?\n?(.*)/gim,
    );
    return Array.from(parts, ([, name = '', isFile, value = '']): Field => [name, isFile ? '' : value]).slice(
      0,
      MAX_VALUES,
    );
  }
  // Clients often send JSON as text, or as a form, so the content decides.
  if (/^\s*[{[]/.test(text)) return jsonFields(text);
  const isForm = /^application\/x-www-form-urlencoded/i.test(contentType) && /^[^\s=&]+=/.test(text);
  return isForm ? queryFields(text) : [];
}

export const queryFields = (query: string): Field[] => [...new URLSearchParams(query.split('&', MAX_VALUES).join('&'))];

function jsonFields(text: string): Field[] {
  const parse = (json: string): unknown => attempt(() => JSON.parse(json));
  const fields: Field[] = [];
  let left = MAX_VALUES;
  const walk = (value: unknown, name: string, depth: number): void => {
    if (left-- <= 0) return;
    const inner = depth === MAX_DEPTH ? [] : childrenOf(value, name);
    for (const [childName, child] of inner) walk(child, childName, depth + 1);
    if (inner.length === 0 && name) fields.push([name, typeof value === 'object' ? '' : String(value)]);
  };
  const whole = parse(text);
  for (const value of whole === undefined ? text.split('\n', 100).map(parse) : [whole]) walk(value, '', 0);
  return fields;
}

function childrenOf(value: unknown, name: string): (readonly [string, unknown])[] {
  if (Array.isArray(value)) return value.slice(0, MAX_VALUES).map((item) => [`${name}[]`, item]);
  const entries = isObject(value) ? Object.entries(value).slice(0, MAX_VALUES) : [];
  return entries.map(([key, item]) => [`${name}${name && '.'}${key.slice(0, 200)}`, item]);
}
