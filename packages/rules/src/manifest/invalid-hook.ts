import { problemRule } from './problem-rule.ts';

export const invalidHook = problemRule({
  id: 'manifest/invalid-hook',
  severity: 'error',
  summary: 'A hook is not loaded',
  why: 'Hosts drop a hook with an unknown event or the wrong nesting, and the checks that it was to make never happen.',
  fix: 'Use an event that the host has, with a list of groups that each hold "hooks".',
});
