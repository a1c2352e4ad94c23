import { isObject } from '@plugproof/core';
import { asText } from '../values.ts';

const KEYWORD = 'x-mcp-header';
const DATA_KEYWORDS = new Set(['default', 'const', 'enum', 'examples']);

export interface HeaderAnnotations {
  /** From a header's name, in lower case, to the path of the argument that it repeats. */
  readonly paths: ReadonlyMap<string, readonly string[]>;
  readonly problem?: string;
}

/** The arguments that a client must repeat as `Mcp-Param-…` headers (2026-07-28, Streamable HTTP). */
export function headerAnnotations(inputSchema: unknown): HeaderAnnotations {
  const paths = new Map<string, readonly string[]>();
  let problem: string | undefined;
  /** `path` is undefined once the way has led through anything but `properties`. */
  const visit = (schema: unknown, path: readonly string[] | undefined): void => {
    if (Array.isArray(schema)) for (const item of schema) visit(item, undefined);
    if (!isObject(schema)) return;
    if (KEYWORD in schema) {
      const name = schema[KEYWORD];
      const primitive = [schema.type].flat().every((type) => /^(?:string|integer|boolean|null)$/.test(asText(type)));
      if (typeof name !== 'string' || !/^[\w!#$%&'*+.^`|~-]+$/.test(name)) problem ??= 'is not a valid header name';
      else if (!path?.length) problem ??= `"${name}" is not reached through "properties" alone`;
      else if (!primitive) problem ??= `"${name}" is not on a string, an integer or a boolean`;
      else if (paths.has(name.toLowerCase())) problem ??= `"${name}" is used twice`;
      else paths.set(name.toLowerCase(), path);
    }
    for (const [key, inner] of Object.entries(schema)) {
      if (key === 'properties' && isObject(inner)) {
        for (const [name, property] of Object.entries(inner)) visit(property, path && [...path, name]);
      } else if (!DATA_KEYWORDS.has(key)) visit(inner, undefined);
    }
  };
  visit(inputSchema, []);
  return { paths, problem };
}
