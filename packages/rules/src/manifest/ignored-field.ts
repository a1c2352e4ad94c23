import { problemRule } from './problem-rule.ts';

export const ignoredField = problemRule({
  id: 'manifest/ignored-field',
  severity: 'warning',
  summary: 'The host ignores a setting or a part',
  why: 'It looks as if it works, and may work in another host, but here it has no effect.',
  fix: 'Remove it, or use what this host reads in its place.',
});
