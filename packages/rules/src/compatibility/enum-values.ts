import { defineRule } from '../rule.ts';
import { NEEDS, toolHits, toolsWhere } from './host-limits.ts';
import { subschemas } from './schemas.ts';

export const enumValues = defineRule({
  id: 'compatibility/enum-values',
  severity: 'warning',
  summary: 'An enum is empty, or holds an empty string, a number or a boolean',
  why: "Gemini's API is reported to take only strings that are not empty there, and to refuse the whole request otherwise.",
  fix: 'List strings that are not empty. For numbers, give a minimum and a maximum.',
  needs: NEEDS,
  check(facts) {
    const having = (test: (values: readonly unknown[]) => boolean) =>
      toolsWhere(
        facts.probe.tools,
        ({ inputSchema }) =>
          subschemas(inputSchema).find(({ schema }) => Array.isArray(schema.enum) && test(schema.enum))?.name,
      );
    const empty = having((values) => values.length === 0 || values.includes(''));
    const notText = having((values) => values.some((value) => typeof value === 'number' || typeof value === 'boolean'));
    return [
      ...toolHits(facts, 'emptyEnum', 'an enum that is empty or holds ""', empty),
      ...toolHits(facts, 'numericEnum', 'an enum of numbers or booleans', notText),
    ];
  },
});
