import { problemRule } from './problem-rule.ts';

export const unknownKey = problemRule({
  id: 'manifest/unknown-key',
  severity: 'warning',
  summary: 'A key is misspelt or unknown',
  why: 'Most hosts ignore a key that they do not know, so a misspelt setting silently has no effect. A few refuse the whole file.',
  fix: 'Correct the spelling, or remove the key.',
});
