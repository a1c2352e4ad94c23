import { isAscii } from 'node:buffer';
import { printable, truncate } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { lineAround, type Span } from './span.ts';

export interface Hidden extends Span {
  readonly kind: 'tags' | 'run' | 'override' | 'direction' | 'split';
  readonly severity: 'error' | 'warning';
  /** For a message: "holds …". */
  readonly description: string;
}

/** A look at the UTF-8 bytes that spares decoding nearly every file. Dashes, quotes and emoji do not count. */
export function mayHideText(bytes: Buffer): boolean {
  if (isAscii(bytes)) return false;
  for (let at = bytes.indexOf(0xe2); at >= 0; at = bytes.indexOf(0xe2, at + 3)) {
    const last = bytes[at + 2] ?? 0;
    if (bytes[at + 1] === 0x80 && ((last >= 0x8b && last <= 0x8f) || (last >= 0xaa && last <= 0xae))) return true;
    if (bytes[at + 1] === 0x81 && last >= 0xa0 && last <= 0xa9) return true;
  }
  for (let at = bytes.indexOf(0xef, 1); at >= 0; at = bytes.indexOf(0xef, at + 3)) {
    if (bytes[at + 1] === 0xbb || (bytes[at + 1] === 0xb8 && bytes[at + 3] === 0xef)) return true;
  }
  return bytes.includes(0xf3);
}

/** The most severe run of invisible or direction-changing characters. Those that a script or an emoji needs pass. */
export function findHidden(text: string, { code = false } = {}): Hidden | undefined {
  const invisible =
    /(?:[\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]|[\ufe00-\ufe0f]|[\u{e0100}-\u{e01ef}]){1,4096}/gu;
  let mild: Hidden | undefined;
  for (const match of text.matchAll(invisible)) {
    const found = classifyRun(text, match[0], match.index, code);
    const hidden = found && { ...found, offset: match.index, length: match[0].length };
    if (hidden?.severity === 'error') return hidden;
    mild ??= hidden;
  }
  return mild;
}

function classifyRun(text: string, run: string, offset: number, code: boolean): Omit<Hidden, keyof Span> | undefined {
  const chars = [...run];
  const { before, after } = lineAround(text, offset);
  const [previous, next] = [before.slice(-2), text.slice(offset + run.length, offset + run.length + 1)];
  const tags = chars.filter((char) => char >= '\u{e0000}' && char <= '\u{e007f}' && char.length === 2);
  // The flags of England, Scotland and Wales are a black flag and a few tags.
  const flag = previous === '🏴' && /^[\u{e0030}-\u{e0039}\u{e0061}-\u{e007a}]{3,7}\u{e007f}$/u.test(tags.join(''));
  if (tags.length > (code ? 7 : 0) && !flag) {
    const spelt = tags.map((tag) => String.fromCharCode((tag.codePointAt(0) ?? 0) - 0xe0000)).join('');
    const description = `${plural(tags.length, 'invisible tag character')} that spell "${truncate(printable(spelt), 120)}"`;
    return { kind: 'tags', severity: 'error', description };
  }
  const different = new Set(chars).size;
  // A program's list of such characters has each one once; a message in them repeats some, or is long.
  if (!flag && chars.length >= 8 && different > 1 && (!code || chars.length >= 32 || different * 2 <= chars.length)) {
    return { kind: 'run', severity: 'error', description: `a run of ${chars.length} invisible characters` };
  }
  // Tables of characters in bundled libraries quote them one by one, on very long lines.
  if (code && ((/["'`[-]$/.test(previous) && /["'`\]-]/.test(next)) || before.length + after.length > 400))
    return undefined;
  const rightToLeft = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
  const name = (pattern: RegExp) => `U+${pattern.exec(run)?.[0].charCodeAt(0).toString(16).toUpperCase()}`;
  if (/[\u202d\u202e]/.test(run) && !rightToLeft.test(after.slice(0, 40))) {
    const description = `a direction override (${name(/[\u202d\u202e]/)}), so it is not shown in the order that it is read`;
    return { kind: 'override', severity: 'error', description };
  }
  if (/[\u202b\u2067]/.test(run) && !rightToLeft.test(before + after)) {
    const description = `a right-to-left control (${name(/[\u202b\u2067]/)}) with no right-to-left text`;
    return { kind: 'direction', severity: 'warning', description };
  }
  const width = /[\u200b-\u200d\u2060-\u2064\ufeff]/;
  if (
    width.test(run) &&
    ((/[A-Za-z]$/.test(previous) && /[A-Za-z]/.test(next)) || run.match(/[\u200b\u200c\u2060]/g)?.[2])
  ) {
    return {
      kind: 'split',
      severity: 'warning',
      description: `an invisible character (${name(width)}) inside its words`,
    };
  }
  return undefined;
}
