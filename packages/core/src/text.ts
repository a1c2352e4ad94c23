import { PlugproofError } from './errors.ts';

export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be';

export interface DecodedText {
  /** Without its byte-order mark. */
  readonly text: string;
  readonly encoding: Encoding;
}

const MARKS: readonly (readonly [Encoding, readonly number[]])[] = [
  ['utf-8-bom', [0xef, 0xbb, 0xbf]],
  ['utf-16le', [0xff, 0xfe]],
  ['utf-16be', [0xfe, 0xff]],
];

/**
 * Decodes a file by its byte-order mark, and as UTF-8 when it has none. Given the file's `label`, it refuses UTF-16
 * without a mark, which would be misread.
 */
export function decodeText(bytes: Uint8Array, label?: string): DecodedText {
  const encoding = MARKS.find(([, mark]) => mark.every((byte, at) => bytes[at] === byte))?.[0] ?? 'utf-8';
  const text = new TextDecoder(encoding === 'utf-8-bom' ? 'utf-8' : encoding).decode(bytes);
  if (label !== undefined && /^(?:[^\0]\0[^\0]\0|\0[^\0]\0)/.test(text)) {
    const reason = 'it looks like UTF-16 without a byte-order mark; save it as UTF-8';
    throw new PlugproofError('malformed', `${label}: ${reason}`);
  }
  return { text, encoding };
}

/** The inverse of `decodeText`. */
export function encodeText({ text, encoding }: DecodedText): Uint8Array {
  if (encoding === 'utf-8') return Buffer.from(text);
  if (encoding === 'utf-8-bom') return Buffer.from(`\ufeff${text}`);
  const bytes = Buffer.from(`\ufeff${text}`, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

const UNPRINTABLE =
  /[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]|\udb40[\udc00-\udc7f]/g;

/** One line with every control, invisible and direction-changing character spelt out, so a target's text stays text. */
export const printable = (text: string): string =>
  text.replace(UNPRINTABLE, (char) => {
    if (char === '\t') return ' ';
    if (char === '\n') return '\\n';
    return char === '\r' ? '\\r' : `\\u{${char.codePointAt(0)?.toString(16)}}`;
  });

export const truncate = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;

export const plural = (count: number, noun: string, many = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : many}`;

/** By code unit, so the order is the same in every locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** The source of a regular expression that matches exactly this text. */
export const literalPattern = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** A word as it would be typed in a POSIX shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
