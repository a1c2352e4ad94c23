import { problemRule } from './problem-rule.ts';

export const duplicateName = problemRule({
  id: 'manifest/duplicate-name',
  severity: 'error',
  summary: 'Two parts have the same name',
  why: 'The host keeps one and hides the other.',
  fix: 'Rename or remove one of them.',
});
