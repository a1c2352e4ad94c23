import type { Severity, Verdict } from '@plugproof/core';

/** How a statement should strike the reader. Each format picks its own colours for it. */
export type Tone = 'good' | 'warn' | 'bad' | 'muted' | 'plain';

/** Unescaped text: it may hold what a target wrote. */
export interface Phrase {
  readonly text: string;
  readonly tone: Tone;
}

/** A labelled part of a summary, one phrase a line. */
export interface Row {
  readonly label: string;
  readonly lines: readonly Phrase[];
}

export const phrase = (text: string, tone: Tone = 'plain'): Phrase => ({ text, tone });

export const MARKS: Readonly<Record<Tone, string>> = { good: '✓', warn: '!', bad: '✗', muted: '–', plain: '·' };
export const SEVERITY_TONES: Readonly<Record<Severity, Tone>> = { error: 'bad', warning: 'warn', note: 'muted' };
export const VERDICT_TONES: Readonly<Record<Verdict, Tone>> = {
  pass: 'good',
  fail: 'bad',
  refused: 'bad',
  incomplete: 'warn',
};
export const CHECK_TONES = { pass: 'good', fail: 'bad', 'not-checked': 'muted' } as const;
