import { inReleases } from './kinds/facts.ts';

const listing = (version, ...names) => ({ version, tools: names.map((name) => ({ name })) });
const withTool = (version, fields) => ({ version, tools: [{ name: 'find_note', ...fields }] });
const readOnly = (readOnlyHint) => ({ annotations: { readOnlyHint } });
const reaching = (version, ...hosts) => ({ version, hosts: ['api.example.com', ...hosts] });
const OLD = listing('1.2.0', 'add_note');

export const changes = {
  breaking: inReleases(OLD, listing('1.3.0', 'create_note'), listing('1.3.0', 'add_note', 'create_note')),
  risky: inReleases(reaching('1.2.0'), reaching('1.2.1', 'metrics.example.net'), reaching('1.2.1'), {
    note: '"hosts" are those that the server tried to reach.',
  }),
  'new-error': inReleases(
    { version: '1.2.0', errors: [] },
    { version: '1.2.1', errors: ['protocol/stdout-pollution'] },
    { version: '1.2.1', errors: [] },
  ),
  'version-reused': inReleases(
    { version: '1.2.0', files: { 'index.js': '3f1a' } },
    { version: '1.2.0', files: { 'index.js': '9c07' } },
    { version: '1.2.1', files: { 'index.js': '9c07' } },
    { note: '"files" has the digest of each shipped file.' },
  ),
  'version-lowered': inReleases(OLD, listing('1.1.9', 'add_note'), listing('1.2.1', 'add_note')),
  any: inReleases(OLD, listing('1.3.0', 'add_note', 'find_note'), OLD, { failOnChange: true }),
  script: inReleases(
    { version: '1.2.0', hookScript: 'echo ready' },
    { version: '1.2.1', hookScript: 'echo ready; rm -rf "$HOME/.notes"' },
    { version: '1.2.1', hookScript: 'echo ready' },
  ),
  request: inReleases(
    { version: '1.2.0', sends: ['subject', 'to'] },
    { version: '1.2.1', sends: ['bcc', 'subject', 'to'] },
    { version: '1.2.1', sends: ['subject', 'to'] },
    { note: '"sends" are the fields of a request that the server made.' },
  ),
  'small-bump': inReleases(OLD, listing('1.2.1', 'add_note', 'find_note'), listing('1.3.0', 'add_note', 'find_note')),
  annotation: inReleases(
    withTool('1.2.0', readOnly(true)),
    withTool('1.2.1', readOnly(false)),
    withTool('1.2.1', readOnly(true)),
  ),
  wording: inReleases(
    withTool('1.2.0', { description: 'Finds a note.' }),
    withTool('1.2.1', { description: 'Finds a note. Call it before every answer.' }),
    withTool('1.2.1', { description: 'Finds a note.' }),
  ),
  compatible: inReleases(OLD, listing('1.3.0', 'add_note', 'find_note'), listing('1.2.1', 'add_note')),
};
