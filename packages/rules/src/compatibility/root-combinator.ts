import { valueAt } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { hostLimitHits, NEEDS, toolsWhere, toolsWith } from './host-limits.ts';

export const rootCombinator = defineRule({
  id: 'compatibility/root-combinator',
  severity: 'warning',
  summary: 'An input schema has oneOf, anyOf or allOf at its root',
  why: 'MCP allows it, but model APIs refuse it. Where a host passes it on, every request in the session fails. Below the root it is fine.',
  fix: "Make the root a plain object, and check the combination in the tool's code.",
  needs: NEEDS,
  check(facts) {
    const found = toolsWhere(facts.probe.tools, ({ inputSchema }) =>
      ['oneOf', 'anyOf', 'allOf'].find((keyword) => valueAt(inputSchema, `/${keyword}`)),
    );
    const message = toolsWith('a combinator at the root of the input schema');
    return hostLimitHits(facts, { fact: 'rootCombinator', find: () => found, message, least: 'warning' });
  },
});
