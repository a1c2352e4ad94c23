import { problemRule } from './problem-rule.ts';

export const nameMismatch = problemRule({
  id: 'manifest/name-mismatch',
  severity: 'error',
  summary: 'A plugin and its marketplace entry have different names',
  why: 'Codex refuses to install a plugin under any name but its own.',
  fix: 'Use one name in the manifest and in the marketplace.',
});
