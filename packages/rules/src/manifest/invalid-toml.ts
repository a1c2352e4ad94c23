import { problemRule } from './problem-rule.ts';

export const invalidToml = problemRule({
  id: 'manifest/invalid-toml',
  severity: 'error',
  summary: 'A TOML file cannot be read',
  why: 'Codex does not start with a broken config.toml, and nothing can be built from a broken pyproject.toml.',
  fix: 'Mend the syntax, and save the file as UTF-8.',
});
