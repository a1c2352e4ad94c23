import { plural } from '@plugproof/core/internal';

const MOST_SHOWN = 5;

/** Ends the message of a finding that also stands for `others`. */
export const andMore = (others: readonly unknown[], noun: string): string =>
  others.length === 0 ? '' : ` (and ${plural(others.length, `more ${noun}`)} like it)`;

/** The lines for that finding's detail. */
export const firstFew = (lines: readonly string[]): readonly string[] =>
  lines.length > MOST_SHOWN ? [...lines.slice(0, MOST_SHOWN - 1), `and ${lines.length - MOST_SHOWN + 1} more`] : lines;
