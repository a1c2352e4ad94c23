import { isObject, type JsonObject, LIMITS, reasonOf } from '@plugproof/core';
import { parseDocument } from 'yaml';
import { parsePlainYaml } from './plain-yaml.ts';

/** A way in which hosts try again on invalid YAML: they quote values that look like `prose`, or that hold `punctuation`. */
export type YamlRepair = 'prose' | 'punctuation';

export interface YamlError {
  /** `limit`: past one of our limits. `quoting`: quotes around a value would mend it. */
  readonly code: 'limit' | 'quoting' | 'syntax';
  readonly message: string;
  /** Counts from 1 within the YAML. */
  readonly line: number;
  /** The first fault is a key that is given twice. */
  readonly repeatsKey?: boolean;
}

export interface ParsedYaml {
  /** With an `error`, what the first of `mendedBy` makes of it. */
  readonly data?: JsonObject;
  readonly error?: YamlError;
  readonly mendedBy?: readonly YamlRepair[];
}

const REPAIRS: Readonly<Record<YamlRepair, (text: string) => string | undefined>> = {
  prose(text) {
    if (['name', 'description', 'metadata'].some((key) => `\n${text}`.split(`\n${key}:`).length > 2)) return undefined;
    const isProse = (value: string) => /:\s/.test(value) || (/^[[{@`]/.test(value) && parse(`key: ${value}`).error);
    return text
      .replace(/^[\w-]+: +"[^"]*"/gm, (quoted) => quoted.replaceAll('\n', '\n '))
      .replace(/^( *[\w-]+: +)([^\s"'|>].*)$/gm, (line, key: string, value: string) =>
        isProse(value.trim()) ? key + JSON.stringify(value.trim()) : line,
      );
  },
  punctuation: (text) =>
    text
      .replace(/^([A-Za-z_-]+: +)(\S.*)$/gm, (line, key: string, value: string) =>
        /[{}[\]*&#!|>%@`]|: /.test(value) && !/^(?:".*"|'.*')$/.test(value) ? key + JSON.stringify(value) : line,
      )
      .replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length)),
};

export function parseYaml(text: string): ParsedYaml {
  const strict = parse(text, true);
  if (!strict.error) return strict;
  // Hosts take the last of two equal keys. Any other fault stays one without that rule.
  const lenient = strict.error.repeatsKey ? parse(text).data : undefined;
  const readings = (['prose', 'punctuation'] as const).flatMap((repair) => {
    const repaired = REPAIRS[repair](text);
    const data = repaired === undefined ? undefined : (lenient ?? parsePlainYaml(repaired) ?? parse(repaired).data);
    return data ? [{ repair, data }] : [];
  });
  return { data: readings[0]?.data, error: strict.error, mendedBy: readings.map(({ repair }) => repair) };
}

const MESSAGES: Readonly<Record<string, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'a value holds ": " without quotes',
  UNEXPECTED_TOKEN: 'a value goes on after its closing quote or bracket',
  MULTILINE_IMPLICIT_KEY: 'a line is neither a key nor indented',
};

const QUOTING = ['BLOCK_AS_IMPLICIT_KEY', 'UNEXPECTED_TOKEN'];

function parse(text: string, uniqueKeys = false): ParsedYaml {
  const failed = (code: YamlError['code'], message: string, line = 1) => ({ error: { code, message, line } });
  if (nestsTooDeep(text)) return failed('limit', `nested deeper than the limit of ${LIMITS.nesting}`);
  try {
    const document = parseDocument(text, { prettyErrors: false, logLevel: 'silent', uniqueKeys });
    const [first] = document.errors;
    if (first) {
      // The library has one code for every missing character, so only its message tells of a quote.
      const code = QUOTING.includes(first.code) || /quote/.test(first.message) ? 'quoting' : 'syntax';
      const line = text.slice(0, first.pos[0]).split('\n').length;
      if (first.code === 'DUPLICATE_KEY')
        return { error: { code, message: 'a key is given twice', line, repeatsKey: true } };
      const inner = innerQuote(text.split('\n')[line - 1] ?? '');
      return inner ? failed('quoting', inner, line) : failed(code, MESSAGES[first.code] ?? first.message, line);
    }
    const data: unknown = document.toJS({ maxAliasCount: LIMITS.yamlAliases }) ?? {};
    return isObject(data) ? { data } : failed('syntax', 'it is not a set of keys and values');
  } catch (error) {
    const reason = reasonOf(error);
    if (reason.includes('alias count')) return failed('limit', `more aliases than the limit of ${LIMITS.yamlAliases}`);
    if (reason.startsWith('Unresolved alias')) return failed('quoting', 'a value starts with "*" without quotes');
    return failed('syntax', reason);
  }
}

/** A value in quotes that holds its own kind of quote ends there, and the library blames whatever comes next. */
function innerQuote(line: string): string | undefined {
  const [, mark, inner = ''] = /^ *[\w-]+: +(["'])(.*)\1$/.exec(line.trimEnd()) ?? [];
  if (mark === "'" && inner.replaceAll("''", '').includes(mark))
    return 'an apostrophe ends a value in single quotes early';
  if (mark === '"' && inner.replace(/\\./g, '').includes(mark))
    return 'a double quote ends a value in double quotes early';
  return undefined;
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
