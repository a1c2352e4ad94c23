import { findSecrets, looksRandom, type SecretMatch } from '@plugproof/core';
import { hostKind } from './hosts.ts';

export interface FileSecret {
  readonly kind: string;
  readonly severity: 'error' | 'warning';
  /** In bytes. */
  readonly offset: number;
  readonly value: string;
}

/** Every credential worth reporting has this many token characters in a row. */
const SHORTEST = 20;
/** A longer run is an embedded file. */
const LONGEST = 1000;
const [DIGIT, UPPER, LOWER, SIGN] = [1, 2, 3, 4];

/** Services whose key only lets a program send events or search, and is handed to every client. */
const ANALYTICS =
  /algolia|docsearch|indexName|posthog|segment|mixpanel|amplitude|rudderstack|statsig|aptabase|bugsnag|cf-beacon|measurement_?id|google-analytics|instrumentation_?key/i;

/** The key under which OpenAPI and JSON Schema show a sample value. */
const EXAMPLE_KEY = /["'\s]examples?["']?:/;

let classes: Uint8Array | undefined;

/** The credentials in a text file. `prose` is documentation, where only a real token's shape counts. */
export function findFileSecrets(bytes: Buffer, prose: boolean): FileSecret[] {
  const found = new Map<string, FileSecret>();
  const look = (start: number, end: number) => {
    const from = Math.max(0, start - 120);
    const text = bytes.toString('latin1', from, end + 160);
    for (const match of findSecrets(text)) {
      const offset = from + match.offset;
      if (offset >= end || offset + match.length <= start) continue;
      const value = text.slice(match.offset, match.offset + match.length);
      const severity = weigh(match, value, text, prose);
      // One key is met again at each line of its body.
      const identity = match.kind === 'a private key' ? value.slice(0, 100) : value;
      if (severity && !found.has(identity)) found.set(identity, { kind: match.kind, severity, offset, value });
    }
  };
  eachRandomRun(bytes, look);
  if (!prose) eachUserInfo(bytes, look);
  return [...found.values()];
}

function weigh({ by, doubt, offset, length }: SecretMatch, value: string, text: string, prose: boolean) {
  if (by === 'shape' && !doubt) return 'error';
  if (prose) return undefined;
  // Google's keys are public in a web page's configuration, and secret elsewhere.
  if (by === 'shape')
    return doubt === 'ambiguous' && value.startsWith('AIza') && !/firebase|authDomain|maps|public/i.test(text)
      ? 'warning'
      : undefined;
  if (doubt || !looksRandom(value)) return undefined;
  const host = /^@([\w.-]+)/.exec(text.slice(offset + length))?.[1];
  if (host)
    return hostKind(host) === 'public' && !/example|\.(?:test|invalid)$|sentry\.io$/.test(host) ? 'error' : undefined;
  const published = /^(?:p[kh][_c]|pk\.|pub|0x|eyJ)/.test(value) || ANALYTICS.test(text);
  if (EXAMPLE_KEY.test(text.slice(0, offset))) return undefined;
  return value.length >= SHORTEST && /^[\w+/=.-]+$/.test(value) && !published ? 'warning' : undefined;
}

/**
 * The hot loop of a check. It looks at the last byte that a run could end on and walks back, so in ordinary text it
 * meets a space within a few bytes and leaps on, reading about a fifth of the file.
 */
function eachRandomRun(bytes: Buffer, visit: (start: number, end: number) => void): void {
  classes ??= classTable();
  const table = classes;
  const size = bytes.length;
  for (let start = 0; start + SHORTEST <= size; ) {
    let at = start + SHORTEST - 1;
    while (at >= start && table[bytes[at] as number] !== 0) at--;
    if (at >= start) {
      start = at + 1;
      continue;
    }
    let changes = 0;
    let last = SIGN;
    for (at = start; at < size; at++) {
      const now = table[bytes[at] as number] as number;
      if (now === 0) break;
      if (now !== last && now !== SIGN && last !== SIGN && (now === DIGIT || last === DIGIT)) changes += 2;
      else if (now === UPPER && last === UPPER && bytes[at] === 0x4b && bytes[at - 1] === 0x41) changes += 6;
      else if (now === UPPER && last === LOWER) changes++;
      last = now;
    }
    // `AK` stands in for AWS's keys, which may have no digit at all.
    if (changes >= 6 && at - start <= LONGEST) visit(start, at);
    start = at + 1;
  }
}

function classTable(): Uint8Array {
  const table = new Uint8Array(256).fill(DIGIT, 0x30, 0x3a).fill(UPPER, 0x41, 0x5b).fill(LOWER, 0x61, 0x7b);
  for (const sign of '-_+/') table[sign.charCodeAt(0)] = SIGN;
  return table;
}

/** A password in a URL may be short, so it is found by the `@` after it. */
function eachUserInfo(bytes: Buffer, visit: (start: number, end: number) => void): void {
  for (let at = bytes.indexOf(0x40); at >= 0; at = bytes.indexOf(0x40, at + 1)) {
    let start = at - 1;
    while (start > at - 200 && (bytes[start] ?? 0) > 0x20 && bytes[start] !== 0x2f && bytes[start] !== 0x40) start--;
    if (bytes[start] === 0x2f && bytes[start - 2] === 0x3a) visit(start, at);
  }
}
