import { posix } from 'node:path';
import { type DecodedText, type FileEdit, fromPointer, type Place } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import { jsonSpans, readText } from '@plugproof/manifest-schema/internal';

/** A `FileEdit` before its offset is a line and a column. A replacement stays within one line. */
export type Repair = { readonly file: string } & (
  | { readonly kind: 'replace'; readonly offset: number; readonly length: number; readonly text: string }
  | Exclude<FileEdit, { kind: 'replace' }>
);

export type Fixer = (at: Place, files: Editable) => Repair[];

/** The text that a place marks: a JSON string without its escapes, or a stretch of any other file. */
export interface Marked {
  readonly value: string;
  /** `start` and `length` count within `value`. */
  replace(start: number, length: number, text: string): Repair;
}

/** No path or command is as long, and a pattern could run out of stack on one that is. */
const LONGEST_MARKED = 128 * 1024;

/** The files of a target that may be changed. Each is read and parsed once. */
export class Editable {
  private readonly texts = new Map<string, DecodedText | undefined>();
  private readonly spans = new Map<string, ReturnType<typeof jsonSpans>>();

  constructor(readonly target: Target) {}

  /** A regular file in the folder that was named: no link, nothing behind one, and no build that git ignores. */
  has(file: string): boolean {
    return this.target.tree.entry(posix.join(this.target.dir, file))?.kind === 'file';
  }

  /** Undefined also for a file that would not be written back as it was. */
  read(file: string): DecodedText | undefined {
    if (!this.texts.has(file) && this.has(file)) {
      const read = readText(this.target.tree, posix.join(this.target.dir, file));
      this.texts.set(file, read.unreadable || /[\0\ufffd]/.test(read.text) ? undefined : read);
    }
    return this.texts.get(file);
  }

  marked({ file, pointer, offset, length }: Place): Marked | undefined {
    const text = this.read(file)?.text;
    if (text === undefined) return undefined;
    if (offset !== undefined) {
      return {
        value: text.slice(offset, offset + (length ?? 0)),
        replace: (start, count, by) => ({ file, kind: 'replace', offset: offset + start, length: count, text: by }),
      };
    }
    if (pointer === undefined || !file.endsWith('.json')) return undefined;
    const spanAt = this.spans.get(file) ?? jsonSpans(text);
    this.spans.set(file, spanAt);
    const span = spanAt(fromPointer(pointer), false);
    if (!span || span.length > LONGEST_MARKED) return undefined;
    return jsonString(file, text.slice(span.offset, span.offset + span.length), span.offset);
  }
}

function jsonString(file: string, written: string, from: number): Marked | undefined {
  const value = parseString(written);
  if (value === undefined) return undefined;
  // Where each character of the value is written, and then the closing quote.
  const offsets = Array.from(written.slice(1).matchAll(/\\u.{4}|\\.|./gs), ({ index }) => from + 1 + index);
  return {
    value,
    replace(start, length, text) {
      const [offset = 0, end = 0] = [offsets[start], offsets[start + length]];
      return { file, kind: 'replace', offset, length: end - offset, text: JSON.stringify(text).slice(1, -1) };
    },
  };
}

const parseString = (written: string): string | undefined =>
  written.startsWith('"') ? attempt(() => JSON.parse(written) as string) : undefined;
