import { defineRule } from '../rule.ts';
import { hitOf } from './hit.ts';

export const compatible = defineRule({
  id: 'changes/compatible',
  severity: 'note',
  summary: 'Something was added or changed without breaking its users',
  why: 'A new tool, skill, argument or dependency is new ground that an earlier review did not cover.',
  fix: 'Review it, and name it in the release notes.',
  needs: ['changes'],
  check: ({ changes }) =>
    changes.items
      .filter(({ kind, needs, risky }) => !risky && needs !== 'major' && kind !== 'wording' && kind !== 'annotation')
      .filter(({ subject, notable }) => subject !== 'script' && !notable)
      .map((change) => hitOf(change)),
});
