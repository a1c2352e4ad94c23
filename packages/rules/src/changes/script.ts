import { truncate } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { hitOf } from './hit.ts';

export const script = defineRule({
  id: 'changes/script',
  severity: 'warning',
  summary: 'A file that a hook or an install script runs has changed',
  why: 'It runs unasked and unconfined on the machine of every user, and one run here does not take every path through it.',
  fix: 'Read the diff.',
  needs: ['changes'],
  check: ({ changes }) =>
    changes.items
      .filter(({ subject }) => subject === 'script')
      .map((change) => ({
        ...hitOf(change),
        severity: change.notable ? 'warning' : 'note',
        detail: change.patch?.map((line) => truncate(line, 400)),
        fix: change.patch ? undefined : 'Compare the file in the two releases.',
      })),
});
