import { type JsToken, topLevelTokens } from './tokens.ts';

export interface Import {
  readonly specifier: string;
  readonly kind: 'import' | 'require';
  /** The offset of the specifier's opening quote. */
  readonly offset: number;
}

// These two match tokens that are joined by spaces, with `"` for any string. TypeScript's `import type` fits neither.
const DECLARATION = /^(?:import(?: \S+ from)?|(?:import(?: \S+ ,)?|export) (?:\{ \}|\*(?: as \S+)?) from) "/;
const CALL = /^(?:require|import) \( "(?= \)(?! \. catch))/;

/** After one of these, the rest of a statement may never run. `<` begins JSX, whose text is not code. */
const CONDITIONS = new Set('? ?. ?? ??= && &&= || ||= => < if else for while function typeof type'.split(' '));

/** A launcher that installs its own dependencies, or teaches Node where to look, before it loads them. */
const PREPARES =
  /\b(?:npm|pnpm|bun)\b.{0,30}\b(?:install|ci)\b|NODE_PATH|module\.paths|_resolveFilename|require\.extensions|[/-]register\b|\bregister\(/;

/**
 * What a JavaScript file is certain to load: static imports, and calls at the top level that depend on no condition.
 * Whatever is in a block, such as a function, a `try` or a bundler's wrapper, may never run or may be caught.
 */
export function importsOf(source: string): Import[] {
  const declared: Import[] = [];
  const called: Import[] = [];
  const tokens = topLevelTokens(source);
  let [parentheses, conditional] = [0, false];
  for (const [index, token] of tokens.entries()) {
    const { text } = token;
    const previous = tokens[index - 1]?.text;
    if (text === '(') parentheses++;
    if (text === ')') parentheses--;
    if (parentheses === 0 && startsStatement(token, previous)) conditional = false;
    if (CONDITIONS.has(text)) conditional = true;
    if (previous === '.' || (text !== 'import' && text !== 'export' && text !== 'require')) continue;
    const ahead = tokens.slice(index, index + 8);
    declared.push(...matchImport(DECLARATION, ahead));
    if (!conditional) called.push(...matchImport(CALL, ahead));
  }
  const prepares = called.length > 0 && /child_process|module|register/.test(source) && PREPARES.test(source);
  return prepares ? declared : [...declared, ...called].sort((a, b) => a.offset - b.offset);
}

/** Where there are no semicolons, a start can be missed. That only makes the next call count as uncertain. */
const startsStatement = ({ text, startsLine }: JsToken, previous: string | undefined): boolean =>
  previous === ';' || (previous === '}' && /^\w/.test(text)) || (startsLine && /^(?:const|let|var)$/.test(text));

function matchImport(pattern: RegExp, tokens: readonly JsToken[]): Import[] {
  const matched = pattern.exec(tokens.map(({ text, isString }) => (isString ? '"' : text)).join(' '))?.[0];
  const literal = matched && tokens[matched.split(' ').length - 1];
  if (!literal || literal.text.length === 2 || literal.text.includes('\\')) return [];
  const kind = tokens[0]?.text === 'require' ? 'require' : 'import';
  return [{ specifier: literal.text.slice(1, -1), kind, offset: literal.offset }];
}
