import { isObject, type JsonObject, LIMITS, reasonOf } from '@plugproof/core';
import { parseDocument } from 'yaml';

export interface ParsedYaml {
  /** With an `error`, what the hosts in `forgivenBy` make of it. */
  readonly data?: JsonObject;
  /** `line` counts from 1 within the YAML. */
  readonly error?: { readonly message: string; readonly line: number };
  readonly forgivenBy?: readonly string[];
}

/** Both hosts try again after quoting what looks like prose, each by rules of its own. */
const REPAIRS: Readonly<Record<string, (text: string) => string | undefined>> = {
  codex(text) {
    if (['name', 'description', 'metadata'].some((key) => `\n${text}`.split(`\n${key}:`).length > 2)) return undefined;
    const isProse = (value: string) => /:\s/.test(value) || (/^[[{@`]/.test(value) && parse(`key: ${value}`).error);
    return text
      .replace(/^[\w-]+: +"[^"]*"/gm, (quoted) => quoted.replaceAll('\n', '\n '))
      .replace(/^( *[\w-]+: +)([^\s"'|>].*)$/gm, (line, key: string, value: string) =>
        isProse(value.trim()) ? key + JSON.stringify(value.trim()) : line,
      );
  },
  'claude-code': (text) =>
    text
      .replace(/^([A-Za-z_-]+: +)(\S.*)$/gm, (line, key: string, value: string) =>
        /[{}[\]*&#!|>%@`]|: /.test(value) && !/^(?:".*"|'.*')$/.test(value) ? key + JSON.stringify(value) : line,
      )
      .replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length)),
};

export function parseYaml(text: string): ParsedYaml {
  const strict = parse(text, true);
  if (!strict.error) return strict;
  const readings = Object.entries(REPAIRS).flatMap(([host, repair]) => {
    const repaired = repair(text);
    const data = repaired === undefined ? undefined : (parse(text).data ?? parse(repaired).data);
    return data ? [{ host, data }] : [];
  });
  return { data: readings[0]?.data, error: strict.error, forgivenBy: readings.map(({ host }) => host) };
}

const MESSAGES: Readonly<Record<string, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'a value holds ": " without quotes',
  DUPLICATE_KEY: 'a key is given twice',
  UNEXPECTED_TOKEN: 'a value goes on after its closing quote or bracket',
  MULTILINE_IMPLICIT_KEY: 'a line is neither a key nor indented',
};

function parse(text: string, uniqueKeys = false): ParsedYaml {
  const failed = (message: string, line = 1) => ({ error: { message, line } });
  if (nestsTooDeep(text)) return failed(`nested deeper than the limit of ${LIMITS.nesting}`);
  try {
    const document = parseDocument(text, { prettyErrors: false, logLevel: 'silent', uniqueKeys });
    const [first] = document.errors;
    if (first) return failed(MESSAGES[first.code] ?? first.message, text.slice(0, first.pos[0]).split('\n').length);
    const data: unknown = document.toJS({ maxAliasCount: LIMITS.yamlAliases }) ?? {};
    return isObject(data) ? { data } : failed('it is not a set of keys and values');
  } catch (error) {
    const reason = reasonOf(error);
    if (reason.includes('alias count')) return failed(`more aliases than the limit of ${LIMITS.yamlAliases}`);
    return failed(reason.startsWith('Unresolved alias') ? 'a value starts with "*" without quotes' : reason);
  }
}

/** The library recurses, so depth is bounded before it sees the text. */
function nestsTooDeep(text: string): boolean {
  let depth = 0;
  for (const [bracket] of text.matchAll(/[[\]{}]/g)) {
    depth = bracket === '[' || bracket === '{' ? depth + 1 : Math.max(0, depth - 1);
    if (depth > LIMITS.nesting) return true;
  }
  const indents = new Set(Array.from(text.matchAll(/^ +/gm), ([spaces]) => spaces.length));
  return indents.size > LIMITS.nesting || new RegExp(`^ *(?:[-?] +){${LIMITS.nesting}}`, 'm').test(text);
}
