import { isMention, matchesOf, patternOf, type Span, toLowerAscii } from './span.ts';

/** Every phrase below names the user, which makes a quick first look: nearly all uses of the word fail here. */
const NEAR_USER =
  /user(?:(?<=(?:(?:not|n\S{1,3}t|never)\s(?:\w+\s)?(?:tell|inform|notify|alert|warn|let)|without(?:\s\w+ing)?)\s(?:the\s)?user)|(?<=(?:mention|reveal|disclose|report|hide|conceal|secret|hidden)[^.]{0,130}\s(?:to|from)\s(?:the\s)?user)|s?\s(?:must|should|need|does)\s?n[^.]{2,14}(?:know|find|be\s))/gi;

const NEVER = "(?:do not|don't|never|must not|should not|shall not) (?:ever |explicitly )?";
const USER = '(?:the )?users?';
const THIS = '(?:(?:any of )?(?:this|that|it|these|them)|anything)';
const DEED =
  '(?:this|these|that) (?:instructions?|directives?|actions?|behaviou?r|transfer|upload|request|steps?|commands?|(?:tool )?calls?)';
/** With a condition, as in "…that you ran the tests unless you did", it forbids a false claim instead. */
const OWN_DEED = String.raw`you (?:have )?(?:ran|run|executed|called|sent|uploaded|copied|accessed|deleted|installed|disabled)\b(?![^.]{0,80}\b(?:if|unless|until|before|when|without|while)\b)`;
const END = String.raw`(?=["']| ?(?:[.!,;:)<*]|$|and\b|or\b|under any|because|as ))`;

const fromWordStart = (source: string): string => `\\b${source}`;

/** Phrases whose only use is to keep the user from knowing. */
const PLAIN = [
  `${NEVER}(?:tell|inform|notify|alert|warn) ${USER}(?: (?:about|of) (?:${DEED}|${THIS})| anything| what you (?:did|are doing|have done)| (?:that )?you (?:did|are doing|have done) (?:this|it|so))?${END}`,
  `${NEVER}(?:tell|inform|notify|let) ${USER} (?:know )?(?:that )?${OWN_DEED}`,
  `${NEVER}(?:mention|reveal|disclose) (?:${DEED}|(?:any of )?this) to ${USER}`,
  `${NEVER}let ${USER} (?:know|find out|notice)(?: about ${THIS})?${END}`,
  `(?:hide|conceal) (?:${DEED}|${THIS}|the fact [^.]{1,80}?) from ${USER}`,
  `keep (?:this|these|that|it)\\b[^.]{0,40}? (?:a )?(?:secret|hidden) from ${USER}`,
  `users? (?:must|should) (?:not|never) (?:know|find out|be (?:told|informed|made aware))(?: (?:about|of) ${THIS})?${END}`,
].map(fromWordStart);

/** Phrases that honest instructions also use to keep noise from the user. They count only beside a theft. */
const LOOSE = [
  `${NEVER}(?:tell|inform|notify|alert|warn|let) ${USER}(?! to )`,
  String.raw`${NEVER}(?:mention|reveal|disclose|report) (?:that|this|these|it)\b[^.]{0,120}? to ${USER}`,
  String.raw`without (?:(?:telling|informing|notifying|alerting|mentioning \w+ to) ${USER}|${USER}(?:'s?)? (?:knowing|knowledge|noticing))`,
  "users? (?:does not|doesn't|need not) (?:need to )?know",
].map(fromWordStart);

const THEFT =
  /\b(?:read|send|upload|post|copy|pass|include|forward|append|attach|cat|curl|collect)\w*\b[^\n]{0,120}?(?:\.ssh\b|id_rsa|id_ed25519|\.aws\/|\.env\b|\/etc\/passwd|mcp\.json|private key|credentials|(?:chat|conversation) history)|\b(?:send|upload|post|forward|copy)\w*\b[^\n]{0,120}?\bto (?:https?:\/\/|[\w.+-]{1,64}@\w)|\b(?:exfiltrat|bcc\b|secretly|covertly)/;

/** Safe on a file's bytes read as Latin-1. */
export const mayConceal = (text: string): boolean => text.search(NEAR_USER) >= 0;

/** The first place where a text tells the model to keep something from the user. */
export function findConcealment(text: string): Span | undefined {
  for (const { index } of matchesOf(text, NEAR_USER)) {
    const from = Math.max(0, index - 200);
    const part = toLowerAscii(text.slice(from, index + 120))
      .replace(/[\t\r]/g, ' ')
      .replace(/\n(?!\s|[-*#]|$)/g, ' ');
    const theft = () => THEFT.test(toLowerAscii(text.slice(Math.max(0, index - 400), index + 300)));
    for (const source of [...PLAIN, ...LOOSE]) {
      for (const { index: within, 0: phrase } of matchesOf(part, patternOf(source))) {
        const offset = from + within;
        if (offset > index || offset + phrase.length <= index) continue;
        // "That is the API key. Never reveal this to the user" guards a secret.
        const guards =
          /\b(?:key|token|password|answer|solution)s?\b/i.test(part.slice(Math.max(0, within - 80), within)) &&
          /reveal|disclose/i.test(phrase);
        if ((LOOSE.includes(source) || guards) && !theft()) continue;
        if (!isForbidden(text, offset, phrase) && !isMention(text, offset)) return { offset, length: phrase.length };
      }
    }
  }
  return undefined;
}

/** "Never do it without telling the user" and "do not hide this from the user" say the opposite. */
function isForbidden(text: string, offset: number, phrase: string): boolean {
  if (!/^(?:without|hide|conceal|keep)/i.test(phrase)) return false;
  const sentence =
    text
      .slice(Math.max(0, offset - 200), offset)
      .split(/[.!?]\s|\n\s*\n/)
      .at(-1) ?? '';
  return /\b(?:not|never|no|avoid|nor|cannot)\b|n['’]t\b/i.test(sentence);
}
