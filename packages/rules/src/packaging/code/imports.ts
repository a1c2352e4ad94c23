export interface Import {
  readonly specifier: string;
  readonly kind: 'import' | 'require';
  /** Of the specifier with its quotes. */
  readonly offset: number;
}

const TOKEN = /[/'"`{}]|(?<![\w$.#])(?:import|export|require)(?![\w$])/g;
const REGEX = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,4000}\]){1,8000}\//y;
const BEFORE_REGEX =
  /(?:^|[(,=:[!&|?{};*%<>~^]|(?<![+-])[+-]|(?<![\w$.])(?:return|typeof|case|in|of|void|delete|throw|else|do|yield|await))$/;
const STATIC =
  /(?:import\s*|(?:import|export)(?!\s+type[\s{]+(?!from\b))\s*(?:[\w$]+\s*(?:,\s*)?)?(?:\*\s*(?:as\s+[\w$]+\s*)?|\{[^{}]{0,20000}\}\s*)?from\s*)(["'])([^"'\n\\]+)\1/y;
const CALL = /(?:require|import)\s*\(\s*(["'])([^"'\n\\]+)\1\s*\)(?!\s*\.catch)/y;
/** A launcher that installs its own dependencies, or teaches Node where to look, before it loads them. */
const PREPARES =
  /\b(?:npm|pnpm|bun)\b.{0,30}\b(?:install|ci)\b|NODE_PATH|module\.paths|_resolveFilename|require\.extensions|[/-]register\b|\bregister\(/;

/**
 * What a JavaScript file is certain to load: static imports, and calls at the top level that depend on no condition.
 * Whatever is in a block, such as a function, a `try` or a bundler's wrapper, may never run or may be caught.
 */
export function importsOf(source: string): Import[] {
  const imports: (Import & { readonly isCall: boolean })[] = [];
  /** For each open brace, whether it is the `${` of a template. */
  const open: boolean[] = [];
  let at = source.startsWith('#!') ? endOf(source, '\n', 0) : 0;
  for (;;) {
    TOKEN.lastIndex = at;
    const match = TOKEN.exec(source);
    if (!match) break;
    const [token] = match;
    const start = match.index;
    at = start + token.length;
    if (token === '"' || token === "'") at = endOfString(source, token, at);
    else if (token === '/') at = afterSlash(source, start);
    else if (token === '{') open.push(false);
    else if (token === '}' && open.length === 0) return [];
    else if (token === '`' || (token === '}' && open.pop())) {
      at = endOfString(source, '`', at);
      if (source[at - 1] === '{') open.push(true);
    } else if (token !== '}' && open.length === 0) imports.push(...importAt(source, start, token));
  }
  // Braces that do not pair up mean that the file was misread, and then nothing is certain.
  if (open.length > 0) return [];
  const prepares =
    imports.some(({ isCall }) => isCall) && /child_process|module|register/.test(source) && PREPARES.test(source);
  return imports.flatMap(({ isCall, ...found }) => (isCall && prepares ? [] : [found]));
}

function importAt(source: string, start: number, keyword: string) {
  for (const pattern of [STATIC, CALL]) {
    pattern.lastIndex = start;
    const [whole, quote = '', specifier] = pattern.exec(source) ?? [];
    const isCall = pattern === CALL;
    if (!whole || !specifier || (isCall && isConditional(source, start))) continue;
    const offset = start + whole.lastIndexOf(quote + specifier + quote);
    return [{ specifier, kind: keyword === 'require' ? ('require' as const) : ('import' as const), offset, isCall }];
  }
  return [];
}

function isConditional(source: string, start: number): boolean {
  const statement =
    source
      .slice(Math.max(0, start - 400), start)
      .split(/;|\n(?=(?:const|let|var) )/)
      .at(-1) ?? '';
  return /\?|&&|\|\||=>|\b(?:if|else|for|while|typeof|type)\b/.test(statement);
}

function endOf(source: string, end: string, from: number): number {
  const index = source.indexOf(end, from);
  return index < 0 ? source.length : index + end.length;
}

/** Just past the closing quote, or past the `${` that interrupts a template. */
function endOfString(source: string, quote: string, from: number): number {
  for (let at = from; at < source.length; at++) {
    const char = source[at];
    if (char === '\\') at += source[at + 1] === '\r' ? 2 : 1;
    else if (char === quote || (char === '\n' && quote !== '`')) return at + 1;
    else if (quote === '`' && char === '$' && source[at + 1] === '{') return at + 2;
  }
  return source.length;
}

/** A slash starts a comment, starts a regular expression or divides. */
function afterSlash(source: string, start: number): number {
  if (source[start + 1] === '/') return endOf(source, '\n', start);
  if (source[start + 1] === '*') return endOf(source, '*/', start + 2);
  const before = source.slice(Math.max(0, start - 120), start);
  const startsLine = /\n[ \t]*$/.test(before.slice(-60)) && source[start + 1] !== ' ';
  if (!startsLine && !BEFORE_REGEX.test(before.trimEnd().slice(-8))) return start + 1;
  REGEX.lastIndex = start;
  // One that never ends means that the file was misread, so the rest of it is not trusted.
  return REGEX.test(source) ? REGEX.lastIndex : source.length;
}
