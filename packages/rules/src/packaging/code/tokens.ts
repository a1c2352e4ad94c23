import jsTokens from 'js-tokens';

export interface JsToken {
  readonly text: string;
  readonly isString: boolean;
  readonly startsLine: boolean;
  readonly offset: number;
}

const BLANK = new Set([
  'WhiteSpace',
  'LineTerminatorSequence',
  'MultiLineComment',
  'SingleLineComment',
  'HashbangComment',
]);

/**
 * The tokens of a JavaScript file, without comments and without what lies between braces. A file that is not sound
 * JavaScript has none, since nothing about it is certain.
 */
export function topLevelTokens(source: string): JsToken[] {
  const tokens: JsToken[] = [];
  let [offset, depth, startsLine] = [0, 0, true];
  try {
    for (const token of jsTokens(source)) {
      const { type, value } = token;
      if (value === '}' || type === 'TemplateTail') depth--;
      if (depth < 0 || type === 'Invalid' || ('closed' in token && !token.closed)) return [];
      const blank = BLANK.has(type);
      if (depth === 0 && !blank) tokens.push({ text: value, isString: type === 'StringLiteral', startsLine, offset });
      if (value === '{' || type === 'TemplateHead') depth++;
      startsLine = type === 'LineTerminatorSequence' || (startsLine && blank);
      offset += value.length;
    }
  } catch (error) {
    // A single token with millions of escapes overflows the stack of the library's regular expressions.
    if (error instanceof RangeError) return [];
    throw error;
  }
  return depth === 0 ? tokens : [];
}
