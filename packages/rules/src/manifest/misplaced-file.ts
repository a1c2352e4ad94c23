import { problemRule } from './problem-rule.ts';

export const misplacedFile = problemRule({
  id: 'manifest/misplaced-file',
  severity: 'error',
  summary: 'A file is not where the host looks for it',
  why: 'The plugin installs and validates, but the part never loads.',
  fix: 'Keep only the manifest in the dot folder, and the parts beside that folder.',
});
