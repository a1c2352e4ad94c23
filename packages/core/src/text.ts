export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be';

export interface DecodedText {
  /** Without its byte-order mark. */
  readonly text: string;
  readonly encoding: Encoding;
}

/** Decodes a file as editors save it. UTF-16 without a mark is known by the NUL beside its first character. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const [a, b, c, d] = buffer;
  if (a === 0xef && b === 0xbb && c === 0xbf) return { text: buffer.toString('utf8', 3), encoding: 'utf-8-bom' };
  const little = a === 0xff && b === 0xfe;
  const big = a === 0xfe && b === 0xff;
  if (little || (a && b === 0 && c && d === 0)) {
    return { text: buffer.toString('utf16le', little ? 2 : 0), encoding: 'utf-16le' };
  }
  if (big || (a === 0 && b && c === 0 && d)) {
    const even = Buffer.from(buffer.subarray(big ? 2 : 0, buffer.length - (buffer.length % 2)));
    return { text: even.swap16().toString('utf16le'), encoding: 'utf-16be' };
  }
  return { text: buffer.toString('utf8'), encoding: 'utf-8' };
}

/** The inverse of `decodeText`. UTF-16 is always written with its mark. */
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
