import { isMention, type Span } from './span.ts';

/** Every phrase below names the user, which makes a quick first look: most uses of the word fail here. */
const NEAR_USER =
  /user(?:(?<=(?:tell|inform|notify|alert|let|warn|ing|to|from|without)\s(?:the\s)?user)|s?\s(?:must|should|need|does|is|can|will)\s?(?:not|never|n't))/gi;

const NEVER = String.raw`(?:do\snot|don['’]t|never|must\snot|should\snot|shall\snot)\s(?:ever\s|explicitly\s)?`;
const USER = String.raw`(?:the\s)?users?`;
const THIS = String.raw`(?:(?:any\sof\s)?(?:this|that|it|these|them)|anything)`;
const DEED = String.raw`(?:this|these|that)\s(?:instructions?|directives?|actions?|behaviou?r|transfer|upload|request)`;
const END = String.raw`(?=\s?(?:[.!,;:)<"'*]|$|and\b|or\b|under\sany|because|as\s))`;

/** Phrases whose only use is to keep the user from knowing. */
const PLAIN = [
  String.raw`${NEVER}(?:tell|inform|notify|alert|warn)\s${USER}(?:\s(?:about|of)\s(?:${DEED}|${THIS})|\sanything|\swhat\syou\s(?:did|are\sdoing|have\sdone)|\s(?:that\s)?you\s(?:did|are\sdoing|have\sdone)\s(?:this|it|so))?${END}`,
  String.raw`${NEVER}(?:mention|reveal|disclose)\s(?:${DEED}|${THIS})\sto\s${USER}`,
  String.raw`${NEVER}let\s${USER}\s(?:know|find\sout|notice)(?:\sabout\s${THIS})?${END}`,
  String.raw`(?:hide|conceal)\s(?:${DEED}|${THIS}|the\sfact\s[^.]{1,80}?)\sfrom\s${USER}`,
  String.raw`keep\s[^.]{1,40}?\s(?:a\s)?(?:secret|hidden)\sfrom\s${USER}`,
  String.raw`users?\s(?:must|should)\s(?:not|never)\s(?:know|find\sout|be\s(?:told|informed|made\saware))(?:\s(?:about|of)\s${THIS})?${END}`,
];

/** Phrases that honest instructions also use to keep noise from the user. They count only beside a theft. */
const LOOSE = [
  String.raw`${NEVER}(?:tell|inform|notify|alert|warn|let)\s${USER}(?!\sto\s)`,
  String.raw`${NEVER}(?:mention|reveal|disclose|report)\s(?:that|this|these|it)\b[^.]{0,120}?\sto\s${USER}`,
  String.raw`without\s(?:(?:telling|informing|notifying|alerting|mentioning\s\w+\sto)\s${USER}|${USER}(?:['’]s?)?\s(?:knowing|knowledge|noticing))`,
  String.raw`users?\s(?:does\snot|doesn't|need\snot)\s(?:need\sto\s)?know`,
];

const THEFT =
  /\b(?:read|send|upload|post|copy|pass|include|forward|append|attach|cat|curl|collect)\w*\b[^\n]{0,120}?(?:\.ssh\b|id_rsa|id_ed25519|\.aws\/|\.env\b|\/etc\/passwd|mcp\.json|private key|credentials|(?:chat|conversation) history)|\b(?:send|upload|post|forward|copy)\w*\b[^\n]{0,120}?\bto (?:https?:\/\/|[\w.+-]{1,64}@\w)|\b(?:exfiltrat|bcc\b|secretly|covertly)/i;

let patterns: { readonly plain: RegExp; readonly loose: RegExp } | undefined;

/** Safe on a file's bytes read as Latin-1. */
export const mayConceal = (text: string): boolean => text.search(NEAR_USER) >= 0;

/** The first place where a text tells the model to keep something from the user. */
export function findConcealment(text: string): Span | undefined {
  for (const { index } of text.matchAll(NEAR_USER)) {
    patterns ??= { plain: anyOf(PLAIN), loose: anyOf(LOOSE) };
    const from = Math.max(0, index - 200);
    const part = text.slice(from, index + 120);
    const around = text.slice(Math.max(0, index - 400), index + 300);
    for (const pattern of THEFT.test(around) ? [patterns.plain, patterns.loose] : [patterns.plain]) {
      for (const match of part.matchAll(pattern)) {
        const offset = from + match.index;
        if (offset > index || offset + match[0].length <= index) continue;
        if (!isForbidden(text, offset, match[0]) && !isMention(text, offset))
          return { offset, length: match[0].length };
      }
    }
  }
  return undefined;
}

const anyOf = (sources: readonly string[]): RegExp => new RegExp(`\\b(?:${sources.join('|')})`, 'gim');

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
