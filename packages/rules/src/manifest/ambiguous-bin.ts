import { problemRule } from './problem-rule.ts';

export const ambiguousBin = problemRule({
  id: 'manifest/ambiguous-bin',
  severity: 'warning',
  summary: 'npx cannot choose among the bins',
  why: 'With several bins and none called like the package, npx NAME stops with "could not determine executable to run".',
  fix: 'Name one bin after the package.',
});
