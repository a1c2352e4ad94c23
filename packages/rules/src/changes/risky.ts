import { defineRule } from '../rule.ts';
import { hitOf } from './hit.ts';

export const risky = defineRule({
  id: 'changes/risky',
  severity: 'error',
  summary: 'The release reaches, reads, writes or runs something new',
  why: 'Whoever approved the old release did not approve this. A new host, program, credential read, hook or install script is how a trusted package turns harmful.',
  fix: 'Remove it or, if it is meant, waive this finding with the reason.',
  needs: ['changes'],
  check: ({ changes }) => changes.items.filter(({ risky }) => risky).map((change) => hitOf(change)),
});
