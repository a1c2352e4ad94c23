import { isObject, type JsonObject, LIMITS, reasonOf } from '@plugproof/core';
import { parseDocument } from 'yaml';

export interface YamlError {
  readonly message: string;
  /** From 1, within the YAML. */
  readonly line: number;
}

export interface ParsedYaml {
  /** With an `error`, what is read once the offending values are quoted, as the hosts do; absent if that fails too. */
  readonly data?: JsonObject;
  readonly error?: YamlError;
}

export function parseYaml(text: string): ParsedYaml {
  const strict = parseStrictly(text);
  if (!strict.error) return strict;
  const repaired = text.replace(/^( *[\w-]+: +)([^\n"'|>][^\n]*)$/gm, (line, key: string, value: string) =>
    parseStrictly(line.trimStart()).error ? key + JSON.stringify(value.trim()) : line,
  );
  return { data: repaired === text ? undefined : parseStrictly(repaired).data, error: strict.error };
}

function parseStrictly(text: string): ParsedYaml {
  if (nestsTooDeep(text)) return { error: { message: `nested deeper than the limit of ${LIMITS.nesting}`, line: 1 } };
  try {
    const document = parseDocument(text, { prettyErrors: false, logLevel: 'silent' });
    const [first] = document.errors;
    if (first) {
      const message = first.code === 'BLOCK_AS_IMPLICIT_KEY' ? 'a value holds ": " without quotes' : first.message;
      return { error: { message, line: text.slice(0, first.pos[0]).split('\n').length } };
    }
    const data: unknown = document.toJS({ maxAliasCount: LIMITS.yamlAliases }) ?? {};
    return isObject(data) ? { data } : { error: { message: 'it is not a set of keys and values', line: 1 } };
  } catch (error) {
    const reason = reasonOf(error);
    const message = reason.includes('alias count') ? `more aliases than the limit of ${LIMITS.yamlAliases}` : reason;
    return { error: { message, line: 1 } };
  }
}

/** The library recurses, so depth is bounded before it sees the text. */
function nestsTooDeep(text: string): boolean {
  let depth = 0;
  for (const [bracket] of text.matchAll(/[[\]{}]/g)) {
    depth = bracket === '[' || bracket === '{' ? depth + 1 : Math.max(0, depth - 1);
    if (depth > LIMITS.nesting) return true;
  }
  return new RegExp(`^ *(?:[-?] +){${LIMITS.nesting}}`, 'm').test(text);
}
