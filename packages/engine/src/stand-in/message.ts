import zlib from 'node:zlib';
import { attempt, spellEndpoint } from '@plugproof/core/internal';
import { CAPS, type Headers, type Received } from './types.ts';

export const headerOf = (headers: Headers, name: string): string => headers.find(([key]) => key === name)?.[1] ?? '';

/** From Node's flat list of names and values. */
export const headersFrom = (raw: readonly string[]): Headers =>
  raw.flatMap((name, index) => (index % 2 === 0 ? [[name.toLowerCase(), raw[index + 1] ?? ''] as const] : []));

/** Without those that belong to one connection or one version of HTTP. */
export const endToEnd = (headers: Headers): Headers =>
  headers.filter(
    ([name]) =>
      !/^(?::.*|host|(?:proxy-)?connection|keep-alive|content-length|transfer-encoding|te|trailer|upgrade|expect|http2-settings)$/.test(
        name,
      ),
  );

export function urlOf({ secure, host, port, target }: Received): string {
  const isUsualPort = port === (secure ? 443 : 80);
  return `${secure ? 'https' : 'http'}://${spellEndpoint(host, isUsualPort ? undefined : port)}${target}`;
}

export function splitQuery(target: string): [path: string, query: string] {
  const at = target.indexOf('?');
  return at < 0 ? [target, ''] : [target.slice(0, at), target.slice(at + 1)];
}

/** The body without its `content-encoding`. Undefined if that is unknown, does not fit the bytes, or gives too many. */
export function decodedBody({ headers, body }: Pick<Received, 'headers' | 'body'>): Buffer | undefined {
  const codings =
    headerOf(headers, 'content-encoding')
      .toLowerCase()
      .match(/[\w-]+/g) ?? [];
  if (codings.length > 3) return undefined;
  return body.length === 0 ? body : attempt(() => codings.reduceRight(undo, body));
}

function undo(bytes: Buffer, coding: string): Buffer {
  const options = { maxOutputLength: CAPS.bodyBytes };
  if (coding === 'gzip' || coding === 'x-gzip') return zlib.gunzipSync(bytes, options);
  if (coding === 'deflate')
    return attempt(() => zlib.inflateSync(bytes, options)) ?? zlib.inflateRawSync(bytes, options);
  if (coding === 'br') return zlib.brotliDecompressSync(bytes, options);
  // Node has zstd since 22.15.
  if (coding === 'zstd')
    return (zlib as typeof zlib & { zstdDecompressSync: typeof zlib.gunzipSync }).zstdDecompressSync(bytes, options);
  // Some clients name a character set here, and `aws-chunked` leaves the text readable.
  return bytes;
}
