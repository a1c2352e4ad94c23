import { problemRule } from './problem-rule.ts';

export const invalidFrontmatter = problemRule({
  id: 'manifest/invalid-frontmatter',
  severity: 'error',
  summary: 'The frontmatter of a skill, command or agent cannot be read',
  why: 'Codex drops such a skill. Claude Code loads it without its description and settings, so the model does not know when to use it.',
  fix: 'Start the file with valid YAML between two lines of three hyphens.',
});
