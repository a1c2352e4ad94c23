import { isOpaque, partsOf } from './secret-parts.ts';
import { looksRandom } from './secret-values.ts';

/** A start and an end in a text. */
export type SecretSpan = readonly [number, number];

/** The given secrets, prepared for searching. */
export interface SecretIndex {
  /** Spellings that are hidden where they stand whole. */
  readonly exact: ReadonlySet<string>;
  /** Every window of every folded spelling, with how long a run of such windows must be to give a secret away. */
  readonly windows: ReadonlyMap<string, number>;
}

/** Anything shorter would blot out ordinary text. */
const SHORTEST_SECRET = 4;
const WINDOW = 8;
/** Eight hexadecimal digits would turn up in some digest by chance. */
const HEX_RUN = 12;
/** A secret may hold a word or a vendor's prefix that other text has too, but hardly several words in a row. */
const TEXT_RUN = 16;
/** In lower case, a value such as `ERROR` or `Tools` is a word of any message, or a key of a report. */
const ONE_WORD = /^[A-Z](?:[A-Z]+|[a-z]+)$/;

/**
 * Punctuation, white space, and the escapes by which URLs, JSON, C and HTML spell them.
 * Also İ, the one letter whose lower case is longer, which would shift every offset after it.
 */
const SEPARATOR = /%[\da-f]{2}|\\+(?:u[\da-f]{4}|x[\da-f]{2}|[0-7]{3}|[nrt])|&#?\w{2,6};|\\+|[^\p{L}\p{N}]|İ/giu;

/** Only the letters and digits, in lower case. Escaping, wrapping or splitting a secret into DNS labels leaves these as they were. */
const fold = (text: string): string => text.replace(SEPARATOR, '').toLowerCase();

export function indexSecrets(secrets: readonly string[]): SecretIndex {
  const exact = new Set(secrets.filter((secret) => secret.trim().length >= SHORTEST_SECRET));
  const windows = new Map<string, number>();
  const addWindows = (spelling: string, run: number, mayHoldWords = false) => {
    const folded = fold(spelling);
    for (let at = 0; at + WINDOW <= folded.length; at++) {
      const window = folded.slice(at, at + WINDOW);
      const byChance = mayHoldWords && !/\d/.test(window) ? TEXT_RUN : /^[\da-f]+$/.test(window) ? HEX_RUN : 0;
      const needed = Math.max(run, Math.min(byChance, folded.length));
      windows.set(window, Math.min(needed, windows.get(window) ?? needed));
    }
  };
  for (const { text, kind } of secrets.flatMap((secret) => partsOf(secret))) {
    if (text.length < SHORTEST_SECRET) continue;
    const run = kind === 'random' ? WINDOW : Math.min(TEXT_RUN, isOpaque(text) ? fold(text).length : TEXT_RUN);
    for (const spelling of escaped(text)) {
      if (kind !== 'random') exact.add(spelling).add(ONE_WORD.test(text) ? spelling : spelling.toLowerCase());
      if (kind !== 'structured') addWindows(spelling, run, !looksRandom(text));
    }
    for (const spelling of kind === 'random' ? [] : encoded(text)) {
      if (spelling.length >= 6) exact.add(spelling);
      addWindows(spelling, WINDOW);
    }
  }
  return { exact, windows };
}

/** As it is, inside JSON, in a URL and in a form. */
function escaped(text: string): Set<string> {
  const form = new URLSearchParams({ '': text }).toString().slice(1);
  return new Set([text, JSON.stringify(text).slice(1, -1), encodeURIComponent(Buffer.from(text).toString()), form]);
}

/** In hex and in base64. What base64 makes of a text depends on how many bytes stand before it. */
function encoded(text: string): string[] {
  const bytes = Buffer.from(text);
  const inside = [0, 1, 2].map((before) =>
    Buffer.concat([Buffer.alloc(before), bytes])
      .toString('base64')
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('hex'), bytes.toString('base64').replace(/=+$/, ''), bytes.toString('base64url'), ...inside];
}

/** Where a text shows a secret, or enough of one. The time is linear in the length of the text. */
export function findIndexed(text: string, { exact, windows }: SecretIndex): SecretSpan[] {
  const spans = unfold(sharedRuns(fold(text), windows), text);
  for (const spelling of exact) {
    for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + spelling.length)) {
      spans.push([at, at + spelling.length]);
    }
  }
  return spans;
}

function sharedRuns(folded: string, windows: SecretIndex['windows']): SecretSpan[] {
  const runs: SecretSpan[] = [];
  let [start, needed] = [0, Infinity];
  for (let at = 0; at + WINDOW <= folded.length + 1; at++) {
    const run = windows.get(folded.slice(at, at + WINDOW));
    if (run !== undefined) needed = Math.min(needed, run);
    else {
      const end = at - 1 + WINDOW;
      if (end - start >= needed) runs.push([start, end]);
      [start, needed] = [at + 1, Infinity];
    }
  }
  return runs;
}

/** Turns spans of the folded text into spans of the text. */
function unfold(spans: readonly SecretSpan[], text: string): SecretSpan[] {
  if (spans.length === 0) return [];
  const offsets = new Uint32Array(text.length);
  let [count, at] = [0, 0];
  for (const { index, 0: separator } of `${text} `.matchAll(SEPARATOR)) {
    while (at < index) offsets[count++] = at++;
    at += separator.length;
  }
  return spans.map(([start, end]) => [offsets[start] ?? 0, (offsets[end - 1] ?? text.length) + 1]);
}
