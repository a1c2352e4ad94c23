import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findingsOf, targetsOf, testRule } from '@plugproof/testkit/rules';
import { mcpName } from '../src/metadata/mcp-name.ts';
import { serverVersion } from '../src/metadata/server-version.ts';
import { tagMismatch } from '../src/metadata/tag-mismatch.ts';
import { toolList } from '../src/metadata/tool-list.ts';
import { unreadableFile } from '../src/metadata/unreadable-file.ts';
import { versionMismatch } from '../src/metadata/version-mismatch.ts';
import { versionNotBumped } from '../src/metadata/version-not-bumped.ts';

const CLAUDE = '.claude-plugin/plugin.json';
const plugin = (version = '1.2.0', at = CLAUDE) => ({ [at]: { name: 'notes', version } });
const npm = (more = {}) => ({
  'package.json': { name: '@acme/notes-mcp', version: '1.2.0', bin: 'a.js', keywords: ['mcp'], ...more },
  'a.js': '',
});
const python = (version) => ({ 'pyproject.toml': `[project]\nname = "notes_mcp"\nversion = "${version}"\n` });
const entry = (version, ...packages) => ({
  'server.json': { name: 'io.github.acme/notes', description: 'Notes', version, packages },
});
const own = (version) => ({
  registryType: 'npm',
  identifier: '@acme/notes-mcp',
  version,
  transport: { type: 'stdio' },
});
const pypi = (version) => ({ ...own(version), registryType: 'pypi', identifier: 'notes-mcp' });
const server = (command, ...args) => ({ '.mcp.json': { mcpServers: { notes: { command, args } } } });
const log = (text) => ({ ...npm(), 'CHANGELOG.md': `# Changelog\n\n${text}\n` });
const market = (version) => ({
  '.claude-plugin/marketplace.json': {
    name: 'market',
    owner: { name: 'A' },
    version: '7.0.0',
    plugins: [{ name: 'notes', source: './notes', version }],
  },
  ...plugin('1.2.0', `notes/${CLAUDE}`),
});
const bundle = (version, more) => ({
  'manifest.json': {
    manifest_version: '0.3',
    name: 'Jotter',
    version,
    description: 'Notes',
    author: { name: 'A' },
    server: { type: 'node', entry_point: 'a.js', mcp_config: { command: 'node', args: ['${__dirname}/a.js'] } },
    ...more,
  },
  'a.js': '',
});

testRule(versionMismatch, {
  passes: [
    {
      ...npm(),
      ...plugin(),
      ...python('1.2.0'),
      ...entry('1.2.0', own('1.2.0')),
      ...server('npx', '@acme/notes-mcp@1.2.0'),
    },
    market('1.2.0'),
    { ...npm({ private: true }), ...plugin('1.3.0') },
    { ...plugin(), 'package.json': { name: 'lint-tools', version: '0.0.1', private: true } },
    { ...plugin(), 'pyproject.toml': '[project]\nname = "scripts"\nversion = "0.1.0"\n' },
    { ...plugin(), ...plugin('5.0.0', `other/${CLAUDE}`) },
    { ...npm(), ...plugin(), ...server('npx', 'another@4.0.0') },
    { ...npm(), ...entry('1.2.0', own('1.2.0'), { ...own('4.0.0'), identifier: 'another' }) },
    { ...npm(), ...entry('${VERSION}', own('0.0.0')) },
    { ...npm(), ...entry('1.2.0-1', own('1.2.0')) },
    entry('2.0.0', own('1.2.0')),
    { ...npm({ version: '0.0.0-development' }), ...plugin() },
    { ...npm({ version: '1.2.0-rc.1' }), ...python('1.2.0rc1'), 'CHANGELOG.md': '## 1.1.0\n' },
    { ...npm(), ...plugin('1.2.0+codex.7') },
    log('## [Unreleased]\n### Node 22.1.0\n## [1.2.0] - 2026-01-02\n## [1.1.0] - 2026-01-01'),
    log('## 1.2.0\n### Patch Changes\n## 1.1.0'),
    log('### [1.2.0](https://a.test/compare/v1.1.0...v1.2.0) (2026-01-02)'),
    log('## 1.3.0 (unreleased)\n```\n# 0.1.0\n```\n## v1.2.0'),
    log('## 1.0.0\n## 1.1.0\n## 1.2.0'),
    log('## Unreleased'),
  ],
  fails: [
    {
      files: { ...npm(), ...plugin('1.1.0') },
      file: CLAUDE,
      line: 3,
      severity: 'error',
      message: /says 1\.1\.0, but package\.json says 1\.2\.0/,
    },
    {
      files: { ...npm({ version: '1.3.0' }), ...plugin(), ...plugin('1.2.0', '.codex-plugin/plugin.json') },
      file: 'package.json',
      line: 3,
    },
    { files: { ...plugin(), ...plugin('1.1.0', '.codex-plugin/plugin.json') }, severity: 'error' },
    { files: { ...plugin(), 'gemini-extension.json': { name: 'notes', version: '1.1.0' } }, severity: 'error' },
    { files: market('1.1.0'), file: '.claude-plugin/marketplace.json', severity: 'warning' },
    {
      files: { ...npm(), 'package-lock.json': { version: '1.1.0', packages: { '': { version: '1.1.0' } } } },
      severity: 'warning',
    },
    {
      files: { ...npm(), 'npm-shrinkwrap.json': { version: '1.2.0', packages: { '': { version: '1.1.0' } } } },
      at: '/packages//version',
    },
    { files: { ...npm(), ...entry('1.1.0', own('1.1.0')) }, severity: 'error' },
    { files: { ...npm(), ...entry('1.2.0', own('1.1.0')) }, at: '/packages/0/version', severity: 'error' },
    {
      files: {
        ...npm(),
        ...entry('1.1.0', own('1.1.0')),
        '.github/workflows/release.yml': `run: jq '.version = $v' server.json`,
      },
      severity: 'warning',
    },
    { files: { ...python('1.2.0'), ...entry('1.2.0', pypi('1.1.0')) }, at: '/packages/0/version' },
    { files: { ...npm(), ...python('1.1.0') }, file: 'pyproject.toml', line: 3 },
    { files: { ...npm(), ...bundle('1.1.0') }, file: 'manifest.json', severity: 'error' },
    {
      files: { ...npm(), ...plugin(), ...server('npx', '-y', '@acme/notes-mcp@1.1.0') },
      at: '/mcpServers/notes/args/1',
      severity: 'error',
    },
    { files: log('## [Unreleased]\n## [1.1.0] - 2026-01-01'), file: 'CHANGELOG.md', line: 4, severity: 'error' },
    { files: log('notes-mcp 1.1.0\n---'), file: 'CHANGELOG.md' },
    { files: { ...npm({ version: '1.20.0' }), 'CHANGELOG.md': '## 1.1.0' }, severity: 'warning' },
    { files: { ...npm({ name: 'relay' }), ...plugin('3.0.0') }, severity: 'warning' },
    { files: { ...npm({ private: true }), ...plugin('1.1.0') }, severity: 'error' },
  ],
});

testRule(unreadableFile, {
  passes: [npm(), log('Nothing yet.')],
  fails: [
    { files: { ...npm(), 'package-lock.json': '{"version":' }, file: 'package-lock.json' },
    { files: log('<<<<<<< HEAD\n## 1.2.0\n=======\n## 1.1.1\n>>>>>>> fix'), message: /merge conflict/, line: 3 },
  ],
});

testRule(mcpName, {
  passes: [
    { ...npm({ mcpName: 'io.github.acme/notes' }), ...entry('1.2.0', own('1.2.0')) },
    { ...npm(), ...entry('1.2.0', { ...own('1.2.0'), identifier: 'another' }) },
    { ...python('1.2.0'), ...entry('1.2.0', pypi('1.2.0')), 'README.md': '<!-- mcp-name: io.github.acme/notes-->' },
  ],
  fails: [
    { files: { ...npm(), ...entry('1.2.0', own('1.2.0')) }, message: /no mcpName/ },
    {
      files: { ...npm({ mcpName: 'io.github.Acme/notes' }), ...entry('1.2.0', own('1.2.0')) },
      message: /letter case/,
      at: '/mcpName',
    },
    {
      files: {
        ...python('1.2.0'),
        ...entry('1.2.0', pypi('1.2.0')),
        'README.md': 'mcp-name: io.github.acme/notes-two',
      },
    },
  ],
});

const count = async (rule, files, facts) => (await findingsOf([rule], files, { facts })).length;

test(tagMismatch.id, async () => {
  for (const [tags, packages, expected, dirty] of [
    [['v1.2.0'], 1, 0],
    [['nightly', 'v1', '2026.1.2'], 1, 0],
    [['v1.2.1', 'v1.2.0'], 1, 0],
    [['v1.2.1'], 1, 1],
    [['1.2.0-rc.1'], 1, 1],
    [['v1.1.0'], 1, 0, true],
    [['v1.2.1'], 3, 0],
    [['other@1.2.1', 'notes-server-v3.0.0'], 3, 0],
    [['@acme/notes-mcp@1.2.1'], 3, 1],
    [['notes--v1.2.1'], 3, 1],
    [['notes-mcp/v1.2.1'], 3, 1],
  ]) {
    assert.equal(
      await count(tagMismatch, { ...npm(), ...plugin() }, { git: { tags, packages, dirty } }),
      expected,
      `${tags}`,
    );
  }
});

test(versionNotBumped.id, async () => {
  const was = (version) => [[CLAUDE, JSON.stringify({ version })]];
  for (const [changed, before, expected] of [
    [['skills/a/SKILL.md'], [], 1],
    [[CLAUDE], was('1.2.0'), 1],
    [['skills/a/SKILL.md', CLAUDE], was('1.1.0'), 0],
    [['skills/a/SKILL.md', CLAUDE], [], 0],
    [['README.md', 'test/a.js', '.github/workflows/ci.yml'], [], 0],
  ]) {
    assert.equal(
      await count(versionNotBumped, plugin(), { since: { ref: 'v1', changed, before: new Map(before) } }),
      expected,
      `${changed}`,
    );
  }
});

test('an unbumped Gemini extension is only a note, unless a plugin shares its folder', async () => {
  const since = { ref: 'v1', changed: ['main.go'], before: new Map() };
  const severity = async (files) => {
    const [{ target }] = await targetsOf(files);
    return Array.from(versionNotBumped.check({ target, since }), (hit) => hit.severity ?? versionNotBumped.severity);
  };
  const extension = plugin('1.2.0', 'gemini-extension.json');
  assert.deepEqual([await severity(extension), await severity({ ...extension, ...plugin() })], [['note'], ['error']]);
});

test('a change in a member of the workspace counts only if the plugin runs it', async () => {
  const since = { ref: 'v1', changed: ['packages/mcp/a.js'], before: new Map() };
  const files = {
    ...plugin(),
    'packages/mcp/package.json': { name: 'other', version: '4.0.0' },
    'packages/mcp/a.js': '',
  };
  const runs = server('node', '${CLAUDE_PLUGIN_ROOT}/packages/mcp/a.js');
  const workspace = { ...files, 'pnpm-workspace.yaml': '' };
  assert.equal(await count(versionNotBumped, files, { since }), 1);
  assert.equal(await count(versionNotBumped, workspace, { since }), 0);
  assert.equal(await count(versionNotBumped, { ...workspace, ...runs }, { since }), 1);
});

async function live(rule, files, probe) {
  const [{ target }] = await targetsOf(files);
  return Array.from(
    rule.check({ target, server: target.servers[0], probe: { connected: true, ...probe } }),
    (hit) => hit.message,
  );
}

test(serverVersion.id, async () => {
  const bundled = { ...plugin(), ...server('node', '${CLAUDE_PLUGIN_ROOT}/server/a.js'), 'server/a.js': '' };
  for (const [files, version, expected] of [
    [npm(), '1.2.0', 0],
    [npm(), '1.0.0', 1],
    [bundled, '1.0.0', 1],
    [{ ...bundled, 'server/package.json': { version: '1.0.0' } }, '1.0.0', 0],
    [{ ...plugin(), ...server('npx', 'another@1.0.0') }, '1.0.0', 0],
  ]) {
    assert.equal((await live(serverVersion, files, { serverInfo: { version } })).length, expected);
  }
});

test(toolList.id, async () => {
  const tools = [{ name: 'add' }, { name: 'find' }];
  assert.deepEqual(await live(toolList, bundle('1.0.0', { tools }), { tools }), []);
  assert.deepEqual(await live(toolList, bundle('1.0.0', { tools: [tools[0]], tools_generated: true }), { tools }), []);
  assert.deepEqual(await live(toolList, bundle('1.0.0', { tools: [tools[0], { name: 'old' }] }), { tools }), [
    'manifest.json lists 1 tool that the server does not have (old), and leaves out 1 tool that the server has (find)',
  ]);
});
