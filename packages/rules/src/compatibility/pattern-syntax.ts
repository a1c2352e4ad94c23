import type { Tool } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { NEEDS, toolHits, toolsWhere } from './host-limits.ts';
import { subschemas } from './schemas.ts';

/** An escape, the start of a look-around, or a bracket of a class of characters. */
const TOKEN = /\\[pP]\{|\\.|\(\?<?[=!]|[[\]]/gs;

export const patternSyntax = defineRule({
  id: 'compatibility/pattern-syntax',
  severity: 'warning',
  summary: "A parameter's pattern has a look-around or a Unicode class",
  why: "JSON Schema allows both, but model APIs are reported to refuse the whole request, so every turn fails while the server is on. Zod 4's email() writes a look-around.",
  fix: "Leave the pattern out of the schema, and check the value in the tool's code.",
  needs: NEEDS,
  check(facts) {
    const using = (feature: 'lookAround' | 'unicodeClass') =>
      toolsWhere(
        facts.probe.tools,
        ({ inputSchema }: Tool) =>
          subschemas(inputSchema).find(
            ({ schema: { pattern } }) => typeof pattern === 'string' && features(pattern)[feature],
          )?.name,
      );
    return [
      ...toolHits(facts, 'lookAround', 'a look-around in a pattern', using('lookAround')),
      ...toolHits(facts, 'unicodeClass', 'a Unicode class in a pattern', using('unicodeClass')),
    ];
  },
});

function features(pattern: string) {
  const found = { lookAround: false, unicodeClass: false };
  let inClass = false;
  for (const [token] of pattern.matchAll(TOKEN)) {
    if (token === '[' || token === ']') inClass = token === '[';
    else if (token.startsWith('(')) found.lookAround ||= !inClass;
    else found.unicodeClass ||= token.length > 2;
  }
  return found;
}
