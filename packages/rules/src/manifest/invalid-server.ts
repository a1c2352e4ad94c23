import { problemRule } from './problem-rule.ts';

export const invalidServer = problemRule({
  id: 'manifest/invalid-server',
  severity: 'error',
  summary: 'A server entry is one that the host drops',
  why: 'The package installs without the server, usually without a message.',
  fix: 'Give the entry either a command or a URL, and only the keys that go with it.',
});
