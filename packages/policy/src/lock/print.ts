import { compareText, isObject } from '@plugproof/core';
import type { Lock } from './types.ts';

const WIDTH = 120;

/** What a reviewer could not see in a pull request, or that would reorder what they see. */
const INVISIBLE = /[\p{Cf}\p{Co}\p{Cn}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\x7f-\x9f]/gu;

const escaped = (char: string): string =>
  char.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** The text of the file: servers by name, and each package on one line, so that a change makes a short diff. */
export function printLock({ formatVersion, servers }: Lock): string {
  const sorted = Object.fromEntries(Object.entries(servers).sort(([a], [b]) => compareText(a, b)));
  // The round trip drops what is undefined.
  const value: unknown = JSON.parse(JSON.stringify({ formatVersion, servers: sorted }));
  return `${print(value, []).replace(INVISIBLE, escaped)}\n`;
}

function print(value: unknown, path: readonly string[]): string {
  const indent = '  '.repeat(path.length);
  const line = oneLine(value);
  const isPackage = path.length === 5 && path[2] === 'code';
  const fits = path.length > 2 && indent.length + (path.at(-1)?.length ?? 0) + line.length < WIDTH;
  if (typeof value !== 'object' || value === null || line.length === 2 || isPackage || fits) return line;
  const isList = Array.isArray(value);
  const members = Object.entries(value).map(
    ([key, item]) => `${indent}  ${isList ? '' : `${JSON.stringify(key)}: `}${print(item, [...path, key])}`,
  );
  return `${isList ? '[' : '{'}\n${members.join(',\n')}\n${indent}${isList ? ']' : '}'}`;
}

function oneLine(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(oneLine).join(', ')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${oneLine(item)}`);
  return members.length === 0 ? '{}' : `{ ${members.join(', ')} }`;
}
