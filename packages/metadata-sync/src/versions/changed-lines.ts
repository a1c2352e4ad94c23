import { decodeText, redact } from '@plugproof/core';
import type { Edit } from '../edits.ts';

/** A version has no line break in it, so the lines pair up. */
export function changedLines({ before = new Uint8Array(), after }: Edit) {
  const old = decodeText(before).text.split(/\r?\n/);
  return decodeText(after)
    .text.split(/\r?\n/)
    .flatMap((text, index) =>
      text === old[index] ? [] : [{ line: index + 1, before: redact(old[index] ?? ''), after: redact(text) }],
    );
}
