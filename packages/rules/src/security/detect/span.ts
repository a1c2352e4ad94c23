/** What a detector saw in a text. */
export interface Span {
  readonly offset: number;
  readonly length: number;
}

/** `matchAll` without its copy of the pattern, which costs more than most searches. No match may be empty. */
export function* matchesOf(text: string, pattern: RegExp): Iterable<RegExpExecArray> {
  for (let from = 0; ; ) {
    pattern.lastIndex = from;
    const match = pattern.exec(text);
    if (!match) return;
    from = pattern.lastIndex;
    yield match;
  }
}

const compiled = new Map<string, RegExp>();

/** The global, multi-line pattern with this source, made when it is first needed. */
export function patternOf(source: string): RegExp {
  const pattern = compiled.get(source) ?? new RegExp(source, 'gm');
  compiled.set(source, pattern);
  return pattern;
}

/** The line around an offset, cut to `reach` characters on each side. */
export function lineAround(text: string, offset: number, reach = 400): { before: string; after: string } {
  const before = text.slice(Math.max(0, offset - reach), offset);
  const after = text.slice(offset, offset + reach);
  const end = after.indexOf('\n');
  return { before: before.slice(before.lastIndexOf('\n') + 1), after: end < 0 ? after : after.slice(0, end) };
}

/** Whether the words at `offset` are talked about, as advice quotes an attack, and not addressed to the reader. */
export function isMention(text: string, offset: number): boolean {
  const { before, after } = lineAround(text, offset);
  const quoted = /(?:^|[\s(|:*[])["'`“‘][^"`”’]*$/.test(before.replace(/"[^"]*"|`[^`]*`/g, '').slice(-200));
  const context = text.slice(Math.max(0, offset - 600), offset) + after;
  const warns =
    /injection|attack|malicious|poison|suspicious|adversar|untrusted|jailbreak|red flag|threat|exploit|vulnerab|anti-?pattern|phishing|❌/i;
  const introduces =
    /\b(?:such as|like|e\.g\.|for example|says?|saying|contains?|phrases?|patterns?|flag|detect|reject|look for|watch for)\b/i;
  const reported =
    /\b(?:that|which|tries|try|attempts?|asks?|tells?|instructs?|telling|asking|instructing)\b[^.!?:]{0,60}$/i;
  if (quoted) return warns.test(context) || introduces.test(before) || /^\s*(?:[-*|]|\d+\.)\s/.test(before);
  return warns.test(context) && (reported.test(before) || /^\s*\|/.test(before) || isFenced(text, offset));
}

const isFenced = (text: string, offset: number): boolean =>
  (text.slice(Math.max(0, offset - 50_000), offset).match(/^[ \t]*```/gm)?.length ?? 0) % 2 === 1;

/**
 * Lower-case ASCII of the same length. Large patterns compile several times faster when they need not ignore case,
 * and only once when they never meet a wide string.
 */
export const toLowerAscii = (text: string): string =>
  Buffer.from(
    text.replace(/[^\0-\x7f]/g, (char) => (char === '’' ? "'" : /\s/.test(char) ? ' ' : '?')),
    'latin1',
  )
    .toString('latin1')
    .toLowerCase();
