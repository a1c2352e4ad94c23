import { defineRule } from '../rule.ts';
import { hitOf } from './hit.ts';

export const wording = defineRule({
  id: 'changes/wording',
  severity: 'note',
  summary: 'Text that the model reads was reworded',
  why: 'A description steers the model, so new words can change what it does while every schema stays the same.',
  fix: 'Read the new text.',
  needs: ['changes'],
  check: ({ changes }) => changes.items.filter(({ kind }) => kind === 'wording').map((change) => hitOf(change)),
});
