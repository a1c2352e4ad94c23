import { problemRule } from './problem-rule.ts';

export const missingField = problemRule({
  id: 'manifest/missing-field',
  severity: 'error',
  summary: 'A required field is missing',
  why: 'The host refuses the package, or drops the part that lacks the field.',
  fix: 'Add the field.',
});
