import type { Verdict } from '@plugproof/core';
import type { Phrase, Row, Tone } from '../summary/tone.ts';

/** A part of a document that is read from top to bottom. Every text in it is raw: the format escapes it. */
export type Block =
  | { readonly kind: 'verdict'; readonly verdict: Verdict; readonly text: string }
  | { readonly kind: 'alert'; readonly text: string }
  | { readonly kind: 'heading'; readonly level: 1 | 2 | 3; readonly text: string; readonly tone?: Tone }
  | { readonly kind: 'text'; readonly text: string; readonly tone?: Tone }
  | { readonly kind: 'code'; readonly lines: readonly string[] }
  | { readonly kind: 'rows'; readonly rows: readonly Row[] }
  | { readonly kind: 'table'; readonly head: readonly string[]; readonly rows: readonly (readonly Phrase[])[] }
  /** Closed at first, where the format can do that. */
  | { readonly kind: 'fold'; readonly title: string; readonly blocks: readonly Block[] };

export interface ReportDocument {
  readonly title: string;
  readonly blocks: readonly Block[];
}
