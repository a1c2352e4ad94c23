import { problemRule } from './problem-rule.ts';

export const fileCase = problemRule({
  id: 'manifest/file-case',
  severity: 'error',
  summary: 'A file name differs in letter case',
  why: 'It works on macOS and Windows, and is silently absent on Linux.',
  fix: 'Use the same letter case in the name and in every reference to it.',
});
