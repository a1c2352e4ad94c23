import type { FileEdit } from '@plugproof/core';
import { textEdit } from './text-edit.ts';

type Replacement = Extract<FileEdit, { kind: 'replace' }>;

/** A file's bytes after the edits that findings ask for. Each edit's place is in the file as it is now. */
export function editedContent(file: string, content: Uint8Array, edits: readonly FileEdit[]): Uint8Array {
  const has = (kind: FileEdit['kind']) => edits.some((edit) => edit.kind === kind);
  const replacements = edits.filter((edit) => edit.kind === 'replace');
  let bytes = replacements.length > 0 ? textEdit(file, content, (text) => replace(text, replacements)).after : content;
  if (has('remove-bom')) bytes = bytes.subarray(3);
  if (has('unix-line-ends'))
    bytes = Buffer.from(Buffer.from(bytes).toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  return bytes;
}

function replace(text: string, edits: readonly Replacement[]): string {
  const lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), ({ 0: end, index }) => index + end.length)];
  const offset = (line: number, column: number) => (lineStarts[line - 1] ?? text.length) + column - 1;
  const spans = edits.map((edit) => ({
    start: offset(edit.line, edit.column),
    end: offset(edit.endLine, edit.endColumn),
    text: edit.text,
  }));
  // Two hosts' findings may ask for the same edit.
  const distinct = [...new Map(spans.map((span) => [JSON.stringify(span), span])).values()];
  let [result, done] = ['', 0];
  for (const span of distinct.sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (span.start < done) continue;
    result += text.slice(done, span.start) + span.text;
    done = span.end;
  }
  return result + text.slice(done);
}
