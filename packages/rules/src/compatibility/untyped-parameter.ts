import { isObject } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { NEEDS, toolHits, toolsWhere } from './host-limits.ts';
import { propertiesOf } from './schemas.ts';

const GIVES_TYPE = ['type', '$ref', 'anyOf', 'oneOf', 'allOf'];

export const untypedParameter = defineRule({
  id: 'compatibility/untyped-parameter',
  severity: 'warning',
  summary: 'A parameter has no type',
  why: "Gemini's API is reported to refuse it, and some releases of Gemini CLI leave the tool out. Zod writes such a schema for any() and unknown().",
  fix: 'Give it a "type", or an "anyOf" of the types that it takes.',
  needs: NEEDS,
  check(facts) {
    const found = toolsWhere(facts.probe.tools, ({ inputSchema }) => untypedIn(inputSchema));
    return toolHits(facts, 'untypedParameter', 'a parameter with no type', found);
  },
});

/** Only `properties` and `items` are followed: below `if` or `oneOf`, a schema adds to one that has the type already. */
function untypedIn(root: unknown): string | undefined {
  const pending = propertiesOf(root);
  for (const [name, schema] of pending) {
    if (!isObject(schema)) continue;
    if (!GIVES_TYPE.some((keyword) => keyword in schema)) return name;
    for (const inner of [...propertiesOf(schema), ...propertiesOf(schema.items)]) pending.push(inner);
  }
  return undefined;
}
