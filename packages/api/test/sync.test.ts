import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder } from '@plugproof/testkit';
import fc from 'fast-check';
import semver from 'semver';
import { sync } from '../src/sync.ts';

const text = (root, file) => readFileSync(join(root, file), 'utf8');

/** One package in every kind of file. Each `v(n)` is a version of it; `9.9.9` belongs to something else. */
const repository = (v, indent = 2) => {
  const json = (value) => `${JSON.stringify(value, null, indent)}\n`;
  return {
    'notes/package.json': json({
      name: 'notes',
      description: 'é 9.9.9',
      version: v(0),
      dependencies: { zod: '9.9.9' },
    }),
    'notes/package-lock.json': json({
      version: v(1),
      packages: { '': { version: v(2) }, 'node_modules/zod': { version: '9.9.9' } },
    }),
    'notes/pyproject.toml': `[tool.other]\nversion = "9.9.9"\n[project]\nname = "notes"\nversion = '${v(3)}' # ours\n`,
    'notes/.claude-plugin/plugin.json': json({ name: 'notes', version: v(4) }),
    'notes/.codex-plugin/plugin.json': json({ name: 'notes', version: v(5) }),
    'notes/.mcp.json': json({
      mcpServers: {
        a: { command: 'npx', args: ['-y', `notes@${v(6)}`] },
        b: { command: 'npx', args: ['other@9.9.9'] },
      },
    }),
    'notes/server.json': json({
      name: 'io.github.acme/notes',
      version: v(7),
      packages: [
        { registryType: 'npm', identifier: 'notes', version: v(8) },
        { registryType: 'oci', identifier: `ghcr.io/acme/notes:v${v(9)}` },
        { registryType: 'npm', identifier: 'other', version: '9.9.9' },
      ],
    }),
    '.claude-plugin/marketplace.json': json({
      name: 'market',
      owner: { name: 'Acme' },
      version: '9.9.9',
      plugins: [{ name: 'notes', source: './notes', version: v(10) }],
    }),
  };
};

test('only versions change, none goes down unasked, and a second run changes nothing', async () => {
  const version = fc
    .tuple(fc.integer({ min: 1, max: 120 }), fc.nat(12), fc.nat(3), fc.constantFrom('', '', '-rc.1'))
    .map(([major, minor, patch, pre]) => `${major}.${minor}.${patch}${pre}`);
  const layout = fc.record({
    indent: fc.constantFrom(0, 2, 4, '\t'),
    eol: fc.constantFrom('\n', '\r\n'),
    bom: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(version, { minLength: 11, maxLength: 11 }),
      fc.option(version, { nil: undefined }),
      layout,
      async (versions, to, { indent, eol, bom }) => {
        const saved = (v) =>
          Object.entries(repository(v, indent)).map(([file, content]) => [
            file,
            (bom && /package|claude-plugin/.test(file) ? '\ufeff' : '') + content.replaceAll('\n', eol),
          ]);
        const cwd = folder(Object.fromEntries(saved((index) => versions[index])));
        const moved = (index) => to ?? (semver.gt(versions[index], versions[0]) ? versions[index] : versions[0]);
        await sync({ cwd, to, write: true });
        for (const [file, expected] of saved(moved)) assert.equal(text(cwd, file), expected, file);
        const again = await sync({ cwd, to, write: true });
        assert.deepEqual([again.files, again.written], [[], false]);
      },
    ),
    { seed: 7, numRuns: 30 },
  );
});

test('without write it only shows the lines', async () => {
  const files = repository((index) => (index === 4 ? '1.0.0' : '1.1.0'));
  const cwd = folder(files);
  const { files: shown, written } = await sync({ cwd });
  const file = 'notes/.claude-plugin/plugin.json';
  assert.deepEqual(shown, [
    { file, lines: [{ line: 3, before: '  "version": "1.0.0"', after: '  "version": "1.1.0"' }] },
  ]);
  assert.deepEqual([written, text(cwd, file)], [false, files[file]]);
});

test("a plugin's own folder is enough to move its marketplace entry", async () => {
  const cwd = folder({ ...repository(() => '1.1.0'), '.git/HEAD': 'ref: refs/heads/main\n' });
  await sync({ cwd, dir: 'notes', to: '2.0.0', write: true });
  assert.equal(JSON.parse(text(cwd, '.claude-plugin/marketplace.json')).plugins[0].version, '2.0.0');
});

test('the changelog is left to a person', async () => {
  const cwd = folder({ ...repository(() => '1.1.0'), 'notes/CHANGELOG.md': '## 1.1.0\n' });
  const { manual } = await sync({ cwd, to: 'v1.2.0', write: true });
  assert.deepEqual(
    manual.map(({ file, from, to }) => [file, from, to]),
    [['notes/CHANGELOG.md', '1.1.0', '1.2.0']],
  );
  assert.equal(text(cwd, 'notes/CHANGELOG.md'), '## 1.1.0\n');
});

test('refuses a range, one version for several packages, and a broken file', async () => {
  const files = repository(() => '1.1.0');
  await assert.rejects(sync({ cwd: folder(files), to: '^2.0.0' }), { code: 'usage' });
  const two = folder({ ...files, 'other/.codex-plugin/plugin.json': { name: 'other', version: '3.0.0' } });
  await assert.rejects(sync({ cwd: two, to: '2.0.0' }), { code: 'usage', message: /holds 2 packages/ });
  for (const file of ['notes/package-lock.json', 'notes/.codex-plugin/plugin.json', 'notes/package.json']) {
    const cwd = folder({ ...files, [file]: '{' });
    await assert.rejects(sync({ cwd, to: '2.0.0', write: true }), { code: 'malformed', message: new RegExp(file) });
    assert.equal(text(cwd, 'notes/server.json'), files['notes/server.json']);
  }
});
