// Parsing JSON and writing it again would round large numbers, so parts of a message are cut from its bytes.

export interface Part {
  /** Absent for an item of an array. */
  readonly key?: string;
  readonly start: number;
  readonly end: number;
}

const [QUOTE, BACKSLASH, COLON, COMMA] = Buffer.from('"\\:,');
const OPENERS = Buffer.from('{[');
const CLOSERS = Buffer.from('}]');

/** Where each value of an object or array lies, with the blanks around it. The JSON must be valid. */
export function partsOf(json: Buffer): Part[] {
  const parts: Part[] = [];
  let [depth, start, inString] = [0, 0, false];
  let key: string | undefined;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at] ?? 0;
    if (inString) {
      if (byte === BACKSLASH) at++;
      else if (byte === QUOTE) inString = false;
    } else if (byte === QUOTE) inString = true;
    else if (OPENERS.includes(byte)) {
      if (++depth === 1) start = at + 1;
    } else if (byte === COLON && depth === 1) {
      key = JSON.parse(json.toString('utf8', start, at));
      start = at + 1;
    } else if (CLOSERS.includes(byte) ? depth-- === 1 : byte === COMMA && depth === 1) {
      parts.push({ key, start, end: at });
      start = at + 1;
    }
  }
  return parts;
}

/** Of two members with one key, the last counts, as it does for `JSON.parse`. */
export const memberOf = (json: Buffer, key: string): Part | undefined =>
  partsOf(json).findLast((part) => part.key === key);

export function bytesAt(json: Buffer, path: readonly string[]): Buffer {
  return path.reduce((outer, key) => {
    const { start = 0, end = 0 } = memberOf(outer, key) ?? {};
    return outer.subarray(start, end);
  }, json);
}
