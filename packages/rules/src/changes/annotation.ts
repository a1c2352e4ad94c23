import { defineRule } from '../rule.ts';
import { hitOf } from './hit.ts';

/** The hints by which hosts decide whether to ask first. */
const PERMISSION_HINTS = ['readOnlyHint', 'destructiveHint'];

export const annotation = defineRule({
  id: 'changes/annotation',
  severity: 'warning',
  summary: 'The annotations of a tool changed',
  why: 'Hosts and users decide from these hints which tools may run without asking.',
  fix: 'Check that the new hints are true, and review any standing permission for the tool.',
  needs: ['changes'],
  check: ({ changes }) =>
    changes.items
      .filter(({ kind }) => kind === 'annotation')
      .map((change) => ({
        ...hitOf(change),
        severity: change.hints?.some((hint) => PERMISSION_HINTS.includes(hint)) ? 'warning' : 'note',
      })),
});
