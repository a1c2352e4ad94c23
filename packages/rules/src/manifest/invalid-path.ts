import { problemRule } from './problem-rule.ts';

export const invalidPath = problemRule({
  id: 'manifest/invalid-path',
  severity: 'error',
  summary: 'A path has a form that the host does not accept',
  why: 'Claude Code refuses the plugin with a vague message; Codex silently drops the path.',
  fix: 'Start the path with "./" and keep it inside the package.',
});
