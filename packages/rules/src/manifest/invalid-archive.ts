import { problemRule } from './problem-rule.ts';

export const invalidArchive = problemRule({
  id: 'manifest/invalid-archive',
  severity: 'error',
  summary: 'Bytes follow the end of a bundle',
  why: 'A strict ZIP reader refuses such a file, though `mcpb` and `unzip` open it. An appended signature is a warning, since the format asks readers to accept it.',
  fix: 'Pack it again, and append nothing.',
});
