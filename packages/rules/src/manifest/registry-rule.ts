import { problemRule } from './problem-rule.ts';

export const registryRule = problemRule({
  id: 'manifest/registry-rule',
  severity: 'error',
  summary: 'The MCP Registry will refuse to publish server.json',
  why: 'The registry applies rules that its JSON Schema does not state. It is published to last, so a refusal leaves half a release, and mending it can cost another package version.',
  fix: 'Change the field as the message says, before the package is published.',
});
