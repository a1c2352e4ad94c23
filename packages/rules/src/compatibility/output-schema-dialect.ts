import { valueAt } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { NEEDS, toolHits } from './host-limits.ts';

export const outputSchemaDialect = defineRule({
  id: 'compatibility/output-schema-dialect',
  severity: 'note',
  summary: 'An output schema declares draft-07',
  why: 'It is legal, and the default of the TypeScript SDK, but a client that knows only 2020-12 fails every call to the tool.',
  fix: 'Leave `$schema` out, or use an SDK release that writes 2020-12.',
  needs: NEEDS,
  check(facts) {
    const found = facts.probe.tools
      .filter(({ outputSchema }) => String(valueAt(outputSchema, '/$schema')).includes('draft-07'))
      .map(({ name }) => name);
    return toolHits(facts, 'draft07Output', 'a draft-07 output schema', found);
  },
});
