import { problemRule } from './problem-rule.ts';

export const missingFile = problemRule({
  id: 'manifest/missing-file',
  severity: 'error',
  summary: 'A file that the package names does not exist',
  why: 'The package installs, and then the server, hook or skill that needs the file fails.',
  fix: 'Correct the path, or add the file. If a build makes it, ship the built file.',
});
