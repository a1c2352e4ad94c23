import { problemRule } from './problem-rule.ts';

export const invalidValue = problemRule({
  id: 'manifest/invalid-value',
  severity: 'error',
  summary: 'A field has a value that is not allowed',
  why: 'The host or registry accepts only certain values here.',
  fix: 'Use a value that the message allows.',
});
