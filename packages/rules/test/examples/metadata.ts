import { inFacts } from './kinds/facts.ts';
import {
  bundleManifest,
  CLAUDE,
  claudePlugin,
  inFiles,
  manifest,
  npmPackage,
  registryEntry,
  SKILL,
} from './kinds/files.ts';

const versions = (plugin) => ({ ...manifest({ version: '1.2.0' }), [CLAUDE]: { version: plugin } });
const listed = {
  ...npmPackage,
  'server.json': {
    ...registryEntry['server.json'],
    packages: [{ registryType: 'npm', identifier: 'notes', version: '1.2.0', transport: { type: 'stdio' } }],
  },
};
const claim = (mcpName) => ({ 'server.json': { name: 'io.github.acme/notes' }, ...manifest({ mcpName }) });
const tagged = (tag) => ({ ...manifest({ version: '1.2.0' }), $: `git tag ${tag}` });
const edit = `git tag v1.2.0\necho "Sort the notes by date." >> ${SKILL}`;
const bump = `echo '{ "name": "notes", "version": "1.2.1" }' > ${CLAUDE}`;
const bundle = { 'manifest.json': { ...bundleManifest, tools: [{ name: 'add_note' }] }, 'main.js': '' };

export const metadata = {
  'version-mismatch': inFiles({ ...npmPackage, ...claudePlugin }, versions('1.1.0'), versions('1.2.0')),
  'unreadable-file': inFiles(
    npmPackage,
    { 'CHANGELOG.md': '<<<<<<< HEAD\n## 1.2.0\n=======\n## 1.1.1\n>>>>>>> fix' },
    { 'CHANGELOG.md': '## 1.2.0\n## 1.1.1' },
  ),
  'mcp-name': inFiles(listed, claim('io.github.acme/memo'), claim('io.github.acme/notes')),
  'tag-mismatch': inFiles(npmPackage, tagged('v1.3.0'), tagged('v1.2.0'), { git: true }),
  'version-not-bumped': inFiles(
    claudePlugin,
    { $: edit },
    { $: `${edit}\n${bump}` },
    { git: true, options: { since: 'v1.2.0' }, note: 'The plugin is at 1.2.0, and is checked with --since v1.2.0.' },
  ),
  'server-version': inFacts(
    'What the server says of itself',
    (probe) => ({ probe }),
    { serverInfo: { name: 'notes', version: '1.0.0' } },
    { serverInfo: { name: 'notes', version: '1.2.0' } },
    { base: npmPackage, note: 'package.json says 1.2.0.' },
  ),
  'tool-list': inFacts(
    'The tools that the server lists',
    (tools) => ({ probe: { tools } }),
    [{ name: 'create_note' }],
    [{ name: 'add_note' }],
    { base: bundle, note: "The bundle's manifest.json lists the tool add_note." },
  ),
};
