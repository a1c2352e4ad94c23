import { problemRule } from './problem-rule.ts';

export const unresolvedPlaceholder = problemRule({
  id: 'manifest/unresolved-placeholder',
  severity: 'error',
  summary: 'A placeholder is not replaced by this host',
  why: 'Each host has its own placeholders, and Codex replaces none in a server entry. The text arrives as written, so the file or value is not found.',
  fix: "Use this host's own placeholder, or give each host its own entry.",
});
