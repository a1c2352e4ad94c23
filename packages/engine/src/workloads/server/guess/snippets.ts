// Configurations in documentation are often fragments, or have `...` in them, so no strict parser would take them.

/** A command and its variables, as a document shows them. */
export interface Snippet {
  readonly words: string[];
  readonly env: Record<string, string>;
}

const VARIABLE = /^[A-Z][A-Z0-9_]+$/;
const MAX_LINE_LENGTH = 2000;
/** Of one command. Each line gets a copy of those before it, so this also bounds the cost of a hostile text. */
export const MAX_VARIABLES = 40;

const linesOf = (text: string) => text.split(/\r?\n/).filter((line) => line.length <= MAX_LINE_LENGTH);

/** The fenced blocks of a Markdown text, and last of all what stands between them, with one line for each code span. */
export function codeBlocks(markdown: string): string[] {
  const [blocks, loose]: [string[][], string[]] = [[], []];
  let inside = false;
  for (const line of linesOf(markdown)) {
    if (/^[\s>]*(?:```|~~~)[^`]*$/.test(line)) {
      inside = !inside;
      if (inside) blocks.push([]);
    } else if (inside) blocks.at(-1)?.push(line.replace(/^\s*> ?/, ''));
    else if (/^(?: {4}|\t)/.test(line) && !line.includes('`')) loose.push(line);
    else loose.push(...Array.from(line.matchAll(/`([^`]+)`/g), ([, span = '']) => span));
  }
  return [...blocks, loose].map((lines) => lines.join('\n'));
}

interface Token {
  readonly text: string;
  readonly kind: 'quoted' | 'bare' | 'mark';
}

const TOKEN =
  /"((?:[^"\\\n]|\\.)*)"|'(?!\{)([^'\n]*)'|`([^`\n]*)`|(?<!\S)(?:\/\/|#).*|((?:\$\{[^{}\n]*\}|<[^<>\n]*>|[^\s[\]{}(),:="'`]|:(?=[^\s"'[{]))+)|([[\]{},:=\n])/g;

const tokensOf = (text: string): Token[] =>
  Array.from(text.matchAll(TOKEN)).flatMap(([, double, single, back, bare, mark]): Token | [] => {
    const quoted = double?.replace(/\\(.)/g, '$1') ?? single ?? back;
    if (quoted !== undefined) return { text: quoted, kind: 'quoted' };
    // A smithery.yaml builds its command from the user's settings.
    if (bare !== undefined) return { text: bare.replace(/^config\??\.(\w+)$/, '<$1>'), kind: 'bare' };
    return mark === undefined ? [] : { text: mark, kind: 'mark' };
  });

/** The texts of the value that starts at `start`: one, a list in brackets, or a YAML list. */
function valueAt(tokens: readonly Token[], start: number): string[] {
  const rest = tokens.slice(start, start + 200);
  const [first] = rest;
  if (first?.kind !== 'mark') return first ? [first.text] : [];
  const isDash = (token?: Token) => token?.kind === 'bare' && token.text === '-';
  const end = rest.findIndex(({ kind, text }, index) =>
    first.text === '[' ? kind === 'mark' && text === ']' : text === '\n' && !isDash(rest[index + 1]),
  );
  if (first.text !== '[' && first.text !== '\n') return [];
  return rest
    .slice(0, end === -1 ? undefined : end)
    .filter((token) => token.kind !== 'mark' && !isDash(token) && !token.text.startsWith('...'))
    .map(({ text }) => text);
}

/** The server entries in a piece of JSON, JSONC, TOML, YAML or JavaScript. */
export function entriesIn(text: string): Snippet[] {
  const tokens = tokensOf(linesOf(text).join('\n'));
  const entries: { command?: string[]; args?: string[]; env: Record<string, string> }[] = [{ env: {} }];
  for (const [index, { text: key, kind }] of tokens.entries()) {
    const sign = tokens[index + 1];
    if (kind === 'mark' || sign?.kind !== 'mark' || !':='.includes(sign.text)) continue;
    const field = key === 'args' ? key : /^(?:command|cmd)$/.test(key) ? 'command' : undefined;
    if (field && entries.at(-1)?.[field]) entries.push({ env: {} });
    const entry = entries.at(-1);
    if (entry && field) entry[field] = valueAt(tokens, index + 2);
    else if (entry && VARIABLE.test(key)) entry.env[key] = valueAt(tokens, index + 2)[0] ?? '';
  }
  return entries.map(({ command = [], args = [], env }) => ({
    words: [...command.flatMap((part) => (command.length === 1 ? shellWords(part) : part)), ...args],
    env,
  }));
}

/** Unlike a shell, it keeps `<your key>` as one word. */
const shellWords = (line: string): string[] =>
  (line.match(/(?:"[^"]*"|'[^']*'|<[^<>]*>|[^\s"'])+/g) ?? []).map((word) => word.replace(/["']/g, ''));

/** The command lines of a piece of shell, each with the variables that were set in it or before it. */
export function commandsIn(text: string): Snippet[] {
  let exported: Record<string, string> = {};
  return linesOf(text.replace(/\\\r?\n/g, ' '))
    .slice(0, 500)
    .map((line) => {
      const all = shellWords(line.replace(/^\s*\$ /, ''));
      const end = all.findIndex((word) => /^(?:#|\||&|;|\d?>)/.test(word));
      const words: string[] = [];
      const env = { ...exported };
      for (const word of end === -1 ? all : all.slice(0, end)) {
        const [, name, value = ''] = /^(?:--env=)?([A-Z][A-Z0-9_]+)=(.*)$/s.exec(word) ?? [];
        if (!name) words.push(word);
        else env[name] = value;
      }
      if (words[0] === 'export') exported = Object.fromEntries(Object.entries(env).slice(0, MAX_VARIABLES));
      return { words, env };
    });
}
