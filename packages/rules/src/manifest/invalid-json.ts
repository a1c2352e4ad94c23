import { problemRule } from './problem-rule.ts';

export const invalidJson = problemRule({
  id: 'manifest/invalid-json',
  severity: 'error',
  summary: 'A JSON file cannot be read by its host',
  why: 'Most hosts read strict JSON only. One stray comma or byte-order mark costs the whole manifest, or every server or hook in the file, often without a message.',
  fix: 'Mend the syntax, and save the file as UTF-8 without a byte-order mark.',
});
