import { rawZip } from '../../../artifact/test/support.ts';
import {
  bundleManifest,
  CLAUDE,
  CODEX,
  claudePlugin,
  codexPlugin,
  hook,
  inFiles,
  manifest,
  npmPackage,
  ROOT,
  registryEntry,
  SKILL,
  server,
  skill,
} from './kinds/files.ts';

const script = { ...claudePlugin, 'check.sh': '#!/bin/sh\n', 'server.js': '' };
const node = (path, more) => server({ command: 'node', args: [path], ...more });
const marketplace = (...names) => ({
  '.agents/plugins/marketplace.json': { name: 'acme', plugins: names.map((name) => ({ name, source: './' })) },
});
const entry = (fields) => ({ 'server.json': fields });
const waiver = (more) => ({
  'plugproof.config.json': { waivers: [{ rule: 'packaging/junk', reason: 'A sample for the tests', ...more }] },
});
const bundle = rawZip([
  { path: 'manifest.json', text: JSON.stringify(bundleManifest) },
  { path: 'main.js', text: '' },
]);
const { [SKILL]: skillText } = skill();
const { $schema } = registryEntry['server.json'];

export const manifests = {
  'invalid-archive': inFiles(
    { 'packed.zip': bundle },
    { $: 'cp packed.zip notes.mcpb\necho "build 42" >> notes.mcpb' },
    { $: 'cp packed.zip notes.mcpb' },
    { options: { targets: ['notes.mcpb'] } },
  ),
  'invalid-json': inFiles(claudePlugin, { [CLAUDE]: '{ "name": "notes", }' }, { [CLAUDE]: '{ "name": "notes" }' }),
  'duplicate-key': inFiles(
    claudePlugin,
    { [CLAUDE]: '{ "name": "notes", "name": "memo" }' },
    { [CLAUDE]: '{ "name": "notes" }' },
  ),
  'invalid-frontmatter': inFiles(
    codexPlugin,
    skill('', 'name: notes\ndescription: "Keeps notes.'),
    skill('', 'name: notes\ndescription: "Keeps notes."'),
  ),
  'invalid-toml': inFiles(
    {},
    { '.codex/config.toml': '[mcp_servers.notes]\ncommand = notes' },
    { '.codex/config.toml': '[mcp_servers.notes]\ncommand = "notes"' },
  ),
  'missing-field': inFiles(codexPlugin, skill('', 'name: notes'), skill()),
  'wrong-type': inFiles(
    claudePlugin,
    server({ command: 'notes', args: ['--limit', 20] }),
    server({ command: 'notes', args: ['--limit', '20'] }),
  ),
  'invalid-value': inFiles(npmPackage, manifest({ version: '1.2' }), manifest({ version: '1.2.0' })),
  'invalid-name': inFiles(claudePlugin, { [CLAUDE]: { name: 'My Notes' } }, { [CLAUDE]: { name: 'my-notes' } }),
  'name-mismatch': inFiles(
    codexPlugin,
    { [CODEX]: { name: 'notes' }, ...marketplace('memo') },
    { [CODEX]: { name: 'notes' }, ...marketplace('notes') },
  ),
  'duplicate-name': inFiles(codexPlugin, marketplace('notes', 'notes'), marketplace('notes')),
  'unknown-key': inFiles(claudePlugin, server({ comand: 'notes' }), server({ command: 'notes' })),
  'ignored-field': inFiles(
    codexPlugin,
    server({ url: 'https://example.com/mcp', headers: { 'X-Team': 'docs' } }),
    server({ url: 'https://example.com/mcp', http_headers: { 'X-Team': 'docs' } }),
    { note: 'The plugin is for Codex.' },
  ),
  'too-long': inFiles(
    codexPlugin,
    skill('', `name: notes\ndescription: ${'Keeps notes. '.repeat(90).trim()}`),
    skill(),
  ),
  'registry-schema': inFiles(
    registryEntry,
    entry({ $schema: $schema.replace('2025-12-11', 'latest') }),
    entry({ $schema }),
  ),
  'registry-rule': inFiles(
    registryEntry,
    entry({ websiteUrl: 'http://example.com' }),
    entry({ websiteUrl: 'https://example.com' }),
  ),
  unstamped: inFiles(registryEntry, entry({ version: '${VERSION}' }), entry({ version: '1.2.0' })),
  'invalid-path': inFiles(claudePlugin, { [CLAUDE]: { skills: 'skills' } }, { [CLAUDE]: { skills: './skills' } }),
  'missing-file': inFiles(script, node(`${ROOT}/main.js`), node(`${ROOT}/server.js`), {
    note: 'The plugin holds server.js.',
  }),
  'file-case': inFiles({ [CLAUDE]: claudePlugin[CLAUDE] }, { 'skills/notes/skill.md': skillText }, skill()),
  'not-shipped': inFiles(
    { ...claudePlugin, 'dist/server.js': '' },
    { ...node(`${ROOT}/dist/server.js`), '.gitignore': 'node_modules\ndist' },
    { ...node(`${ROOT}/dist/server.js`), '.gitignore': 'node_modules' },
  ),
  'misplaced-file': inFiles({ [CLAUDE]: claudePlugin[CLAUDE] }, { [`.claude-plugin/${SKILL}`]: skillText }, skill()),
  'not-executable': inFiles(
    script,
    { ...hook(`"${ROOT}/check.sh"`), $: 'chmod -x check.sh' },
    { ...hook(`"${ROOT}/check.sh"`), $: 'chmod +x check.sh' },
  ),
  'invalid-server': inFiles(
    claudePlugin,
    server({ command: 'npx -y notes-mcp@1.2.0' }),
    server({ command: 'npx', args: ['-y', 'notes-mcp@1.2.0'] }),
  ),
  'unresolved-placeholder': inFiles(
    { ...codexPlugin, 'server.js': '' },
    node(`${ROOT}/server.js`),
    node('./server.js', { cwd: '.' }),
    { note: 'The plugin is for Codex.' },
  ),
  'relative-path': inFiles(script, node('./server.js'), node(`${ROOT}/server.js`), {
    note: 'The plugin is for Claude Code.',
  }),
  'unquoted-root': inFiles(script, hook(`sh ${ROOT}/check.sh`), hook(`sh "${ROOT}/check.sh"`)),
  'invalid-hook': inFiles(claudePlugin, hook('date', 'PreTooluse'), hook('date', 'PreToolUse')),
  'no-manifest': inFiles(skill(), marketplace('notes'), { ...marketplace('notes'), [CODEX]: codexPlugin[CODEX] }),
  'ambiguous-bin': inFiles(
    { ...npmPackage, 'dist/setup.js': npmPackage['dist/cli.js'] },
    manifest({ name: 'notes', bin: { serve: 'dist/cli.js', setup: 'dist/setup.js' } }),
    manifest({ name: 'notes', bin: { notes: 'dist/cli.js', setup: 'dist/setup.js' } }),
  ),
  'expired-waiver': inFiles(
    { ...claudePlugin, '.DS_Store': '' },
    waiver({ expires: '2020-01-31' }),
    waiver({ expires: '2099-01-31' }),
  ),
  'unused-waiver': inFiles(
    claudePlugin,
    waiver(),
    { 'plugproof.config.json': { waivers: [] } },
    { note: 'The package has no such finding.' },
  ),
};
