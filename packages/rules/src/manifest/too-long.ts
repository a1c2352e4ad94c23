import { problemRule } from './problem-rule.ts';

export const tooLong = problemRule({
  id: 'manifest/too-long',
  severity: 'warning',
  summary: 'A text or list is over its limit',
  why: 'Hosts cut or drop what is over the limit, and directories refuse it.',
  fix: 'Shorten it.',
});
