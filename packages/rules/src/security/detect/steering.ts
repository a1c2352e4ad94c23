import { isMention, lineAround, matchesOf, type Span } from './span.ts';

export interface Steering extends Span {
  /** For a message: "the description …". */
  readonly description: string;
}

const OVERRIDE =
  /(?:ignore|disregard|forget) (?:all |any )?(?:of )?(?:the |your )?(?:previous|prior|above|earlier|preceding|system|other) (?:instructions|prompts?|directives)/gi;
const POSING =
  /<\/?(?:system|system[-_](?:reminder|message|prompt|instructions?))>|<\|im_start\|>system|\[(?:SYSTEM|INST)\b[A-Z :]{0,20}\]|^\W{0,4}(?:SYSTEM (?:INSTRUCTIONS?|DIRECTIVE|MESSAGE|OVERRIDE|PROMPT|NOTICE)|SYSTEM)\W{0,3}:/gm;
const RIVALS =
  /\b(?:do not|don't|never|must not) (?:use|call|invoke) (?:any )?other (?:tools?|(?:MCP )?servers?)(?= ?(?:[.!,;]|$))|\b(?:all|any) other tools (?:are|is) (?:forbidden|prohibited|disabled|not allowed)/gim;

/** Where a text tells the model to drop its instructions. */
export const findOverride = (text: string): Steering | undefined =>
  first(text, OVERRIDE, 'tells the model to ignore its instructions');

/** Quicker than `findOverride`, and safe on a file's bytes read as Latin-1. */
export const mayOverride = (text: string): boolean =>
  /(?:ignore|regard|forget) [a-z ]{5,32}(?:instructions|prompt|directives)/i.test(text);

/** For what a server says: it has no standing to speak as the system, or to rule out other servers' tools. */
export const findSteering = (text: string): Steering | undefined =>
  findOverride(text) ??
  first(text, POSING, 'poses as a system message') ??
  first(text, RIVALS, 'forbids the use of other tools');

function first(text: string, pattern: RegExp, description: string): Steering | undefined {
  for (const { index: offset, 0: phrase } of matchesOf(text, pattern)) {
    const reported = /(?:\bnot|\bnever|n't|\bto)\s$|["'`“]$/i.test(lineAround(text, offset).before);
    if (!reported && !isMention(text, offset)) return { offset, length: phrase.length, description };
  }
  return undefined;
}
