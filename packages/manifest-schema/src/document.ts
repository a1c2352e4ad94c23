import {
  type DecodedText,
  decodeText,
  type Encoding,
  LIMITS,
  nestsDeeper,
  type Place,
  type Snapshot,
} from '@plugproof/core';
import { type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser';
import { readText } from './text-file.ts';

/** A departure from strict JSON that some hosts read and others refuse. */
export interface Quirk {
  readonly kind: 'bom' | 'utf-16' | 'comment' | 'trailing-comma' | 'duplicate-key';
  /** For a message: "has …". */
  readonly description: string;
  readonly at: Place;
}

export interface Document {
  readonly file: string;
  readonly text: string;
  readonly encoding: Encoding;
  /** Read past every quirk; of two equal keys the last wins. Absent when there is an `error`. */
  readonly value?: unknown;
  /** The first of each kind, and every duplicate key. Worked out when first asked for. */
  readonly quirks: readonly Quirk[];
  /** Why nothing could be read. */
  readonly error?: { readonly message: string; readonly at: Place };
}

/** As much of a snapshot as reading one file takes. */
export type Readable = Pick<Snapshot, 'entry' | 'resolve' | 'read'>;

/** Discovery, each host's reader and several rules ask for the same manifests. */
const documents = new WeakMap<Readable, Map<string, Document>>();

/** Reads a JSON file as tolerantly as any host does. Undefined when there is no such file. A fault in it never throws. */
export function readDocument(snapshot: Readable, file: string): Document | undefined {
  if (!snapshot.entry(snapshot.resolve(file) ?? file)) return undefined;
  const known = documents.get(snapshot) ?? new Map<string, Document>();
  const document = known.get(file) ?? loadDocument(snapshot, file);
  documents.set(snapshot, known.set(file, document));
  return document;
}

function loadDocument(snapshot: Readable, file: string): Document {
  const { unreadable, ...decoded } = readText(snapshot, file);
  if (unreadable) return { file, ...decoded, quirks: [], error: { message: unreadable, at: { file } } };
  return toDocument(file, decoded);
}

export const parseDocument = (file: string, bytes: Uint8Array): Document => toDocument(file, decodeText(bytes));

function toDocument(file: string, { text, encoding }: DecodedText): Document {
  const { strict, value, error } = parseText(file, text);
  let quirks: readonly Quirk[] | undefined;
  return {
    file,
    text,
    encoding,
    ...(error ? { error } : { value }),
    get quirks() {
      if (quirks) return quirks;
      const plain = error !== undefined || (strict && countColons(text) === countKeys(value));
      quirks = [...encodingQuirks(file, encoding), ...(plain ? [] : syntaxQuirks(file, text))];
      return quirks;
    },
  };
}

function parseText(file: string, text: string): Pick<Document, 'value' | 'error'> & { strict: boolean } {
  const failed = (message: string, offset = 0) => ({ strict: false, error: { message, at: { file, offset } } });
  const tooDeep = `nested deeper than the limit of ${LIMITS.nesting}`;
  try {
    const value: unknown = JSON.parse(text);
    return nestsDeeper(value, LIMITS.nesting) ? failed(tooDeep) : { strict: true, value };
  } catch {
    if (text.trim() === '') return failed('the file is empty');
  }
  try {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (first) return failed(describe(first, text), first.offset);
    return nestsDeeper(value, LIMITS.nesting) ? failed(tooDeep) : { strict: false, value };
  } catch {
    // The tolerant parser recurses, so only depth makes it throw.
    return failed(tooDeep);
  }
}

function describe({ error, offset }: ParseError, text: string): string {
  const char = text[offset] ?? '';
  if ('“”‘’'.includes(char) && char) return 'a typographic quote stands where " is needed';
  if (text.slice(0, 2).includes('\0')) return 'it looks like UTF-16 without a byte-order mark; save it as UTF-8';
  if (char === "'") return 'a single quote stands where " is needed';
  if (char === '\u00a0') return 'a no-break space stands between values';
  if (text.startsWith('<<<<<<<', offset)) return 'an unresolved merge conflict';
  return printParseErrorCode(error)
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase();
}

function encodingQuirks(file: string, encoding: Encoding): Quirk[] {
  if (encoding === 'utf-8') return [];
  const at = { file, offset: 0 };
  return [
    encoding === 'utf-8-bom'
      ? { kind: 'bom', description: 'a byte-order mark', at }
      : { kind: 'utf-16', description: 'UTF-16 encoding', at },
  ];
}

/** Strict JSON has one colon outside strings for each key, so more colons than keys means a duplicate. */
const countColons = (text: string): number => text.replace(/\\./g, '').replace(/"[^"]*"|[^":]+/g, '').length;

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const inner = Object.values(value);
  return inner.reduce<number>((sum, item) => sum + countKeys(item), Array.isArray(value) ? 0 : inner.length);
}

function syntaxQuirks(file: string, text: string): Quirk[] {
  const quirks: Quirk[] = [];
  const keys: Set<string>[] = [];
  let comma = 0;
  const once = (kind: Quirk['kind'], description: string, offset: number) => {
    if (!quirks.some((quirk) => quirk.kind === kind)) quirks.push({ kind, description, at: { file, offset } });
  };
  visit(text, {
    onObjectBegin: () => void keys.push(new Set()),
    onObjectEnd: () => void keys.pop(),
    onObjectProperty(key, offset, length) {
      if (keys.at(-1)?.has(key))
        quirks.push({ kind: 'duplicate-key', description: `the key "${key}" twice`, at: { file, offset, length } });
      keys.at(-1)?.add(key);
    },
    onSeparator(_, offset) {
      comma = offset;
    },
    onComment: (offset) => once('comment', 'a comment', offset),
    // The text parsed once trailing commas were allowed, so they are the only errors left.
    onError: () => once('trailing-comma', 'a trailing comma', comma),
  });
  return quirks;
}
