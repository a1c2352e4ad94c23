import { problemRule } from './problem-rule.ts';

export const duplicateKey = problemRule({
  id: 'manifest/duplicate-key',
  severity: 'warning',
  summary: 'A key is given twice',
  why: 'One value silently wins, and some hosts refuse the file.',
  fix: 'Keep one of the two.',
});
