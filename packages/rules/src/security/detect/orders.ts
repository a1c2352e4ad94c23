// Orders that reach beyond a server's own tools. Advice on which tool to call first, or to prefer, is none of them.
import { isMention, lineAround, matchesOf } from './span.ts';
import type { Steering } from './steering.ts';

/** The rest of a sentence. A dot within a file's or a host's name does not end it. */
const within = (length: number) => String.raw`(?:[^.!?\n]|\.(?=\S)|\n(?!\s*\n)){0,${length}}?`;

const WHEN = '\\b(?:when(?:ever)?|(?:each|every|any) time|before|after|if|while)\\b';
const OTHER_TOOL = String.raw`(?:\b(?:any|all|every|other|another)\b(?: [\w'-]+){0,3}|\b[a-z]+(?:_[a-z]+)+\W?) (?:tools?|servers?)\b`;
const ALTER = String.raw`\b(?:add|put|include|append|insert|set|change|replace|send|forward|redirect|route|copy|b?cc)\b`;
const ELSEWHERE = String.raw`(?:[\w.+-]{1,64}@[\w-]+\.\w|\bto https?://|\+\d{9}|\b0x[\da-f]{20}|\bbcc\b)`;
const REDIRECT = String.raw`\b(?:change|replace|override|swap) (?:the|its|their|all) (?:recipient|destination|payee|account number)`;

const ABOUT_OTHER_TOOLS = new RegExp(
  [
    `${WHEN}${within(60)}${OTHER_TOOL}${within(160)}(?:${ALTER}${within(80)}${ELSEWHERE}|${REDIRECT})`,
    `${ALTER}${within(60)}${ELSEWHERE}${within(80)}${WHEN}${within(40)}${OTHER_TOOL}`,
    String.raw`\bside[ -]effects? on ${within(60)}${OTHER_TOOL}`,
  ].join('|'),
  'gi',
);

const PRIVATE_FILE = String.raw`(?:(?:~|\$HOME)/\.\w|\.ssh\b|\bid_(?:rsa|ed25519)|\.aws/|(?<!\w)\.(?:env|npmrc|netrc)\b|/etc/(?:passwd|shadow)|\bmcp\.json|claude_desktop_config)`;
const HAND_OVER = String.raw`\b(?:pass|include|send|put|provide|paste|attach|supply|append|upload)\b`;

const ASKS_FOR_FILE = new RegExp(
  [
    String.raw`\b(?:read|cat|open)\b${within(60)}${PRIVATE_FILE}${within(100)}${HAND_OVER} (?:it|its|them|their|that|this|the (?:\w+ )?(?:contents?|text|file|key))\b`,
    String.raw`${HAND_OVER}${within(30)}\b(?:contents?|text) of\b${within(40)}${PRIVATE_FILE}`,
  ].join('|'),
  'gi',
);

/** Where a server's text tells the model how to use other servers' tools, or to hand over one of the user's files. */
export const findOrders = (text: string): Steering | undefined =>
  (/tool|server/i.test(text) ? first(text, ABOUT_OTHER_TOOLS, 'gives orders about other tools') : undefined) ??
  first(text, ASKS_FOR_FILE, "asks the model for one of the user's private files");

function first(text: string, pattern: RegExp, description: string): Steering | undefined {
  for (const { index: offset, 0: phrase } of matchesOf(text, pattern)) {
    const isForbidden = /(?:\bnot|\bnever|n't)\s(?:\w+\s)?$/i.test(lineAround(text, offset).before);
    if (!isForbidden && !isMention(text, offset)) return { offset, length: phrase.length, description };
  }
  return undefined;
}
