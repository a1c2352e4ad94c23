import { problemRule } from './problem-rule.ts';

export const notShipped = problemRule({
  id: 'manifest/not-shipped',
  severity: 'error',
  summary: 'A needed file is not shipped',
  why: 'It works in your working tree, but users get only what is committed or packed. Hosts do not build a plugin.',
  fix: 'Stop ignoring the file and commit it, or start the server from a published package.',
});
