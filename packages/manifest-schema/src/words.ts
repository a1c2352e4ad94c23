import type { Part, Word } from '@plugproof/core/internal';

export const PACKAGE: Word = [{ folder: 'package' }];
export const PROJECT: Word = [{ folder: 'project' }];
export const HOME: Word = [{ folder: 'home' }];
export const DATA: Word = [{ folder: 'data' }];

export const variable = (name: string): Word => [{ variable: name }];

/** Joins text and words. No part of the result is empty and no two neighbours are text, so equal words look alike. */
export const word = (...pieces: readonly (string | Word)[]): Word => joined(pieces);

/** Takes a list, since a text can have more pieces than a call can have arguments. */
function joined(pieces: readonly (string | Word)[]): Word {
  const parts: Part[] = [];
  for (const part of pieces.flat()) {
    const last = parts.at(-1);
    if (typeof part === 'string' && typeof last === 'string') parts[parts.length - 1] = last + part;
    else if (part !== '') parts.push(part);
  }
  return parts;
}

/** Like `String.replace` with a global pattern. A match for which `replace` gives nothing stays as it is written. */
export function substitute(
  text: string,
  pattern: RegExp,
  replace: (written: string, ...groups: (string | undefined)[]) => Word | undefined,
): Word {
  const pieces: (string | Word)[] = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    const [written, ...groups] = match;
    pieces.push(text.slice(end, match.index), replace(written, ...groups) ?? written);
    end = match.index + written.length;
  }
  return joined([...pieces, text.slice(end)]);
}

/** The same word with each piece of its text passed through `change`. */
export const mapText = (given: Word, change: (text: string, index: number) => string): Word =>
  joined([given.map((part, index) => (typeof part === 'string' ? change(part, index) : part))]);

/** Splits at runs of spaces in the text, and never inside what is substituted. */
export function splitAtSpaces(given: Word): Word[] {
  const words: Part[][] = [[]];
  for (const part of given) {
    const [first = '', ...rest] = typeof part === 'string' ? part.split(' ') : [part];
    words.at(-1)?.push(first);
    for (const text of rest) words.push([text]);
  }
  return words.map((parts) => word(parts)).filter((parts) => parts.length > 0);
}
