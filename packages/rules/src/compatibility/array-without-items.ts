import { defineRule } from '../rule.ts';
import { NEEDS, toolHits, toolsWhere } from './host-limits.ts';
import { subschemas } from './schemas.ts';

export const arrayWithoutItems = defineRule({
  id: 'compatibility/array-without-items',
  severity: 'warning',
  summary: 'An array parameter does not say what it holds',
  why: 'VS Code is reported to refuse such a tool. Other hosts accept or repair it.',
  fix: 'Add `items`. An empty schema will do.',
  needs: NEEDS,
  check(facts) {
    const found = toolsWhere(
      facts.probe.tools,
      ({ inputSchema }) =>
        subschemas(inputSchema).find(
          ({ schema }) => [schema.type].flat().includes('array') && schema.items === undefined,
        )?.name,
    );
    return toolHits(facts, 'arrayWithoutItems', 'an array without items', found);
  },
});
