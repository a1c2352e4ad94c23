// The ways in which a piece of a request can be read, so that a marker is found however it was wrapped.
import { isUtf8 } from 'node:buffer';
import zlib from 'node:zlib';
import { attempt } from '@plugproof/core/internal';
import { CAPS } from './types.ts';

const MAX_DEPTH = 2;
const MAX_STREAMS = 64;
const MAX_HEADLESS_BYTES = 2 ** 18;
/** What stands before the compressed data: gzip's header, with or without a file's name, or that of a zip file's entry. */
const GZIP_OR_ZIP_HEADER = /\x1f\x8b\x08(?:\0.{6}|\x08.{6}[^\0]{0,255}\0)|PK\x03\x04.{26}/gs;
const BASE64_OR_HEX = /[\w+/-]{24}[\w+/-]*/g;
/** The same two headers in base64. What stands before one, such as a URL's path, would put the decoding out of step. */
const PACKED_BASE64 = /(?<=[\w+/-])(?:H4sI|UEsDB)[\w+/-]+/g;

/** Only letters and digits, in lower case. Wrapping, quoting or splitting into DNS labels leaves these as they were. */
export const fold = (text: string): string => text.replace(/[^A-Za-z\d]+/g, '').toLowerCase();

/** Undoes the escapes of URLs and JSON. A line break is dropped, since base64 is often wrapped. */
const unescaped = (text: string): string =>
  text
    .replace(/%(?:25)?([\da-f]{2})|\\u00([\da-f]{2})/gi, (_, a, b) => String.fromCharCode(parseInt(a ?? b, 16)))
    .replace(/\\{1,4}[nrt]|[\r\n]|\\(?=\/)/g, '');

/**
 * The folded text of these bytes, and of what is compressed or in base64 within them. `take` says whether there is
 * room for so many more bytes.
 */
export function readings(bytes: Buffer, take: (bytes: number) => boolean, depth = 0): string[] {
  const text = bytes.toString('latin1');
  const plain = unescaped(text);
  const own = plain === text ? [fold(text)] : [fold(text), fold(plain)];
  if (depth === MAX_DEPTH) return own;
  const decoded = [...plain.matchAll(BASE64_OR_HEX), ...plain.matchAll(PACKED_BASE64)].map(([run]) =>
    Buffer.from(run, /^[\da-f]+$/i.test(run) ? 'hex' : 'base64'),
  );
  // A short run is as a rule an id, and many of those must not crowd out a file.
  const streams = [bytes, ...decoded]
    .filter((each) => !isUtf8(each))
    .sort((a, b) => Number(isZlib(b)) - Number(isZlib(a)) || b.length - a.length)
    .slice(0, MAX_STREAMS);
  const all = Buffer.concat([
    ...decoded,
    ...inflated(bytes, text, take),
    ...streams.flatMap((each) => unpacked(each, take)),
  ]);
  return all.length > 0 ? [...own, ...readings(all, take, depth + 1)] : own;
}

const isZlib = (bytes: Buffer) => bytes.length > 2 && bytes[0] === 0x78 && bytes.readUInt16BE(0) % 31 === 0;

/** Brotli and bare deflate have no header, so only trying tells. */
const unpacked = (bytes: Buffer, take: (bytes: number) => boolean): Buffer[] =>
  isZlib(bytes)
    ? inflate(zlib.inflateSync, bytes, take)
    : [zlib.brotliDecompressSync, zlib.inflateRawSync].flatMap((method) => {
        const result = take(0) && attempt(() => method(bytes, { maxOutputLength: MAX_HEADLESS_BYTES }));
        return result && take(result.length) ? [result] : [];
      });

/** A gzip stream or a zip file's entry can start anywhere, as in an upload of several parts. */
function inflated(bytes: Buffer, text: string, take: (bytes: number) => boolean): Buffer[] {
  const found: Buffer[] = [];
  let count = 0;
  for (const { 0: header, index } of text.matchAll(GZIP_OR_ZIP_HEADER)) {
    if (count++ === MAX_STREAMS) break;
    const nameAndExtra = header.startsWith('PK') ? bytes.readUInt16LE(index + 26) + bytes.readUInt16LE(index + 28) : 0;
    found.push(...inflate(zlib.inflateRawSync, bytes.subarray(index + header.length + nameAndExtra), take));
  }
  return found;
}

function inflate(method: typeof zlib.inflateSync, bytes: Buffer, take: (bytes: number) => boolean): Buffer[] {
  if (!take(0)) return [];
  try {
    const result = method(bytes, { maxOutputLength: CAPS.bodyBytes, finishFlush: zlib.constants.Z_SYNC_FLUSH });
    return take(result.length) ? [result] : [];
  } catch (error) {
    if (error instanceof RangeError) take(Number.POSITIVE_INFINITY);
    return [];
  }
}
