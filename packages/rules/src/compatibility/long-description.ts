import { defineRule } from '../rule.ts';
import { hostLimitHits, NEEDS, toolsWith } from './host-limits.ts';

export const longDescription = defineRule({
  id: 'compatibility/long-description',
  severity: 'note',
  summary: "A tool's description is longer than a host passes on",
  why: 'The model never reads the end of it.',
  fix: 'Put what matters first, and move the rest to a resource or a skill.',
  needs: NEEDS,
  check: (facts) =>
    hostLimitHits(facts, {
      fact: 'description',
      find: ({ limit }) =>
        facts.probe.tools
          .filter(({ description }) => typeof description === 'string' && description.length > limit)
          .map(({ name }) => name),
      message: toolsWith('a description that a host cuts short'),
    }),
});
