import { defineRule } from '../rule.ts';

export const newError = defineRule({
  id: 'changes/new-error',
  severity: 'error',
  summary: 'The new release has an error that the old one did not',
  why: 'A comparison judges only what changed, and a new fault is such a change.',
  fix: 'Run plugproof gate on the new release to see the place and the fix.',
  needs: ['changes'],
  check: ({ changes }) =>
    changes.newFindings
      .filter(({ severity }) => severity === 'error')
      .map(({ rule, message, server }) => ({ message: `${rule}: ${message}`, server, key: `${rule} ${message}` })),
});
