import { createHash } from 'node:crypto';
import { decodeText, isObject, type JsonObject, LIMITS, PlugproofError } from '@plugproof/core';
import { attempt, tooLarge } from '@plugproof/core/internal';

export type Bytes = AsyncIterable<Uint8Array>;

export const malformed = (reason: string, cause?: unknown) => new PlugproofError('malformed', reason, { cause });

/** Takes bytes piece by piece, and at the end throws unless they have the digest. */
export function digestCheck(digest: string, what: string) {
  const [algorithm = '', expected] = digest.split(':');
  const hash = createHash(algorithm);
  return {
    update: (piece: Uint8Array) => void hash.update(piece),
    end() {
      const found = hash.digest('hex');
      if (found !== expected)
        throw malformed(`${what} should have the digest ${digest}, but has ${algorithm}:${found}`);
    },
  };
}

/** The same bytes, which end in an error unless they have the digest and the size. */
export async function* checked(
  bytes: Bytes,
  { digest, size }: { digest?: string; size?: number },
  what: string,
): Bytes {
  const check = digest === undefined ? undefined : digestCheck(digest, what);
  let length = 0;
  for await (const piece of bytes) {
    length += piece.length;
    if (size !== undefined && length > size) break;
    check?.update(piece);
    yield piece;
  }
  if (size !== undefined && length !== size)
    throw malformed(`${what} does not have the ${size} bytes that its manifest says`);
  check?.end();
}

export async function readDocument(bytes: Bytes, what: string): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  let length = 0;
  for await (const piece of bytes) {
    length += piece.length;
    if (length > LIMITS.documentBytes) throw tooLarge(what, LIMITS.documentBytes);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

export const parseJson = (bytes: Uint8Array, what: string): unknown =>
  attempt((): unknown => JSON.parse(decodeText(bytes, what).text));

export function parseObject(bytes: Uint8Array, what: string): JsonObject {
  const value = parseJson(bytes, what);
  if (!isObject(value)) throw malformed(`${what} is not a JSON object`);
  return value;
}

export const objectsIn = (list: unknown): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : []);

export const stringsIn = (list: unknown): string[] =>
  Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
