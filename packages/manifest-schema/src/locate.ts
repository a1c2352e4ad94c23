import { fromPointer, type Location, type Place, type Snapshot } from '@plugproof/core';
import { type DocumentSpan, jsonSpans, lastAtOrBefore, type SpanFinder, tomlSpans } from './spans.ts';
import { textOf } from './text-file.ts';

type Hide = (line: string) => string | undefined;

export type Locator = (place: Place, hide?: Hide) => Location;

const SNIPPET_WIDTH = 160;
const showAll: Hide = (line) => line;

/**
 * Turns places into lines and columns. `open` finds the file; `hide` redacts a whole line before it is cut, so that
 * half a secret cannot get through, or drops it. The last file stays indexed, since findings come in runs.
 */
export function createLocator(open: (file: string) => readonly [Snapshot, string] | undefined): Locator {
  let last: { file: string; index?: TextIndex } | undefined;
  return (place, hide = showAll) => {
    const { file } = place;
    if (place.pointer === undefined && place.offset === undefined && place.line === undefined) return { file };
    if (last?.file !== file) last = { file, index: indexOf(open(file)) };
    const { index } = last;
    if (!index) return { file, line: place.line };
    const span = index.spanOf(place);
    return span ? { file, ...index.position(span, hide) } : { file };
  };
}

function indexOf(found: readonly [Snapshot, string] | undefined): TextIndex | undefined {
  const text = found && textOf(...found);
  return text === undefined ? undefined : new TextIndex(text);
}

/** One file's text. No look-up in it costs a pass over the file, which may have a finding on every key. */
class TextIndex {
  private readonly lineStarts = [0];
  private findSpan?: SpanFinder;
  /** A minified file is one long line, which is redacted once. */
  private readonly hidden = new WeakMap<Hide, { line: number; shown: string | undefined }>();

  constructor(private readonly text: string) {
    for (const end = /\r\n?|\n/g; end.test(text); ) this.lineStarts.push(end.lastIndex);
  }

  spanOf({ file, offset, length = 1, line, pointer = '', key = false }: Place): DocumentSpan | undefined {
    if (offset !== undefined) return { offset: Math.min(offset, this.text.length), length };
    if (line !== undefined) return this.lineSpan(line - 1);
    this.findSpan ??= (file.endsWith('.toml') ? tomlSpans : jsonSpans)(this.text);
    return this.findSpan(fromPointer(pointer), key);
  }

  position(span: DocumentSpan, hide: Hide): Omit<Location, 'file'> {
    const line = lastAtOrBefore(this.lineStarts, span.offset);
    const whole = this.lineText(line);
    const column = span.offset - (this.lineStarts[line] ?? 0) + 1;
    if (this.hidden.get(hide)?.line !== line) this.hidden.set(hide, { line, shown: hide(whole) });
    const shown = this.hidden.get(hide)?.shown;
    const from = whole.length > SNIPPET_WIDTH ? Math.max(0, column - 41) : 0;
    return {
      line: line + 1,
      column,
      endLine: line + 1,
      endColumn: Math.max(column + 1, Math.min(column + span.length, whole.length + 1)),
      snippet: shown?.slice(from, from + SNIPPET_WIDTH),
      snippetColumn: from > 0 && shown !== undefined ? from + 1 : undefined,
    };
  }

  private lineSpan(line: number): DocumentSpan | undefined {
    const start = this.lineStarts[line];
    if (start === undefined) return undefined;
    const whole = this.lineText(line);
    return { offset: start + Math.max(0, whole.search(/\S/)), length: whole.trim().length };
  }

  /** Without its line break. Lines count from 0. */
  private lineText(line: number): string {
    const whole = this.text.slice(this.lineStarts[line], this.lineStarts[line + 1]);
    return whole.slice(0, whole.length - (/[\r\n]+$/.exec(whole.slice(-2))?.[0].length ?? 0));
  }
}
