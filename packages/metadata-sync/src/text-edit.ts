import { decodeText, encodeText, PlugproofError } from '@plugproof/core';
import type { Edit } from './edits.ts';

/**
 * An edit from a change to a file's text, which is `''` for a file that does not exist. It keeps the encoding and the
 * byte-order mark, and lines added to a CRLF file end in CRLF.
 */
export function textEdit(file: string, before: Uint8Array | undefined, change: (text: string) => string): Edit {
  const { text, encoding } = decodeText(before ?? new Uint8Array(), file);
  if (before && Buffer.compare(encodeText({ text, encoding }), before) !== 0) {
    throw new PlugproofError('malformed', `${file}: not valid UTF-8 or UTF-16, so an edit would damage it`);
  }
  const crlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
  const changed = crlf ? change(text).replace(/\r?\n/g, '\r\n') : change(text);
  return { file, before, after: encodeText({ text: changed, encoding }) };
}
