import { problemRule } from './problem-rule.ts';

export const invalidName = problemRule({
  id: 'manifest/invalid-name',
  severity: 'error',
  summary: 'A name is not allowed',
  why: 'Names become folder names, commands and tool prefixes, so hosts and directories restrict them.',
  fix: 'Use lower-case letters, digits and hyphens.',
});
