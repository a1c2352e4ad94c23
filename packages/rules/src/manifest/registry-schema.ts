import { problemRule } from './problem-rule.ts';

export const registrySchema = problemRule({
  id: 'manifest/registry-schema',
  severity: 'error',
  summary: 'server.json names no current schema, or has the form of an old one',
  why: 'The MCP Registry refuses an entry without a known "$schema", and reads camelCase keys only. An older known date is a warning.',
  fix: 'Name the newest dated schema, and write the keys in camelCase.',
});
