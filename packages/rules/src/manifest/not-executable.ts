import { problemRule } from './problem-rule.ts';

export const notExecutable = problemRule({
  id: 'manifest/not-executable',
  severity: 'error',
  summary: 'A script that is started directly has no execute bit',
  why: 'Each start ends with "permission denied".',
  fix: 'Set the bit with git update-index --chmod=+x, or name the interpreter before the script.',
});
