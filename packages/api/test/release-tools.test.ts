import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, needs, writeFiles } from '@plugproof/testkit';
import { faultsOf } from '@plugproof/testkit/packages';
import { check, gate, keygen, sync, verify } from '../src/index.ts';

const npm = (dir, name, version = '1.2.0', more = {}) => ({
  [`${dir}package.json`]: { name, version, license: 'MIT', keywords: ['mcp'], bin: 'a.js', ...more },
  [`${dir}a.js`]: '#!/usr/bin/env node\n',
});
const changeset = (matter) => `---\n${matter}\n---\n\nb: major\n`;
const workspace = (files) => ({
  '.git/HEAD': 'ref: refs/heads/main\n',
  ...npm('packages/a/', '@acme/a'),
  ...npm('packages/b/', 'b'),
  ...files,
});
const comingOf = async (cwd, targets) => (await check({ cwd, targets })).targets.map(({ coming }) => coming);

test('the largest pending changeset of a package, or of its fixed group, is its bump', async () => {
  const minor = { by: 'changesets', bump: 'minor', file: '.changeset/two.md' };
  const pending = {
    '.changeset/one.md': changeset('"@acme/a": patch\nb: none'),
    '.changeset/two.md': `\ufeff${changeset("'@acme/a': 'minor' # b: major").replaceAll('\n', '\r\n')}`,
    '.changeset/README.md': changeset('b: major'),
    '.changeset/empty.md': '---\n---\n',
  };
  for (const [files, expected] of [
    [{}, [minor, undefined]],
    [{ '.changeset/config.json': { fixed: [['@acme/*', 'b']] } }, [minor, minor]],
    [{ '.changeset/config.json': { fixed: [['**', '!b']] } }, [minor, undefined]],
    [{ '.changeset/config.json': { ignore: ['@acme/a'] } }, [undefined, undefined]],
    [{ '.changeset/pre.json': { mode: 'pre', changesets: ['one', 'two'] } }, [undefined, undefined]],
  ]) {
    assert.deepEqual(await comingOf(folder(workspace({ ...pending, ...files }))), expected, JSON.stringify(files));
  }
  assert.deepEqual(await comingOf(folder(workspace(pending)), ['packages/a']), [minor]);
});

test('release-please and semantic-release count for the packages that they release', async () => {
  const action = 'steps:\n  - uses: googleapis/release-please-action@v4\n';
  const extra = { packages: { '.': { 'extra-files': [{ type: 'json', path: 'packages/b/package.json' }] } } };
  for (const [files, expected] of [
    [workspace({ 'release-please-config.json': { packages: { 'packages/a': {} } } }), ['release-please', undefined]],
    [workspace({ 'release-please-config.json': extra }), [undefined, 'release-please']],
    [{ ...npm('', 'a'), '.github/workflows/r.yml': action }, ['release-please']],
    [{ ...npm('', 'a'), '.releaserc.json': {} }, ['semantic-release']],
    [workspace({ '.releaserc': '', ...npm('packages/b/', 'b', '0.0.0') }), [undefined, 'semantic-release']],
    [npm('', 'a', '0.0.0-development'), ['release-job']],
    [npm('', 'a'), [undefined]],
  ]) {
    const tools = (await comingOf(folder(files))).map((coming) => coming?.by);
    assert.deepEqual(tools, expected, Object.keys(files).join());
  }
});

function committed(files, ...more) {
  const cwd = folder(files);
  for (const args of ['init -q -b main', 'add .', '-c user.name=A -c user.email=a@a.test commit -qm a', ...more])
    execFileSync('git', args.split(' '), { cwd });
  return cwd;
}

test('--since passes only the package that has a changeset', needs('git'), async () => {
  const { '.git/HEAD': _, ...files } = workspace({ '.changeset/config.json': {} });
  const cwd = committed(files);
  writeFiles(cwd, { 'packages/a/c.js': '', 'packages/b/c.js': '', '.changeset/a.md': changeset('"@acme/a": patch') });
  const { findings } = await check({ cwd, since: 'main', only: ['metadata'] });
  assert.deepEqual(
    findings.map(({ rule, target, fix }) => [rule, target, fix]),
    [['metadata/version-not-bumped', 'packages/b', 'Add a changeset that names b.']],
  );
});

test('a tag that is ahead of the files is no error where semantic-release sets the version', needs('git'), async () => {
  const cwd = committed(npm('', 'a'), 'tag v1.9.0');
  const severities = async () => (await check({ cwd, only: ['metadata'] })).findings.map(({ severity }) => severity);
  assert.deepEqual(await severities(), ['error']);
  writeFiles(cwd, { '.releaserc': '' });
  assert.deepEqual(await severities(), ['note']);
});

const TEMPLATES = {
  ...npm('', 'notes', '0.0.0-development', { mcpName: 'io.github.acme/notes', devDependencies: { zod: 'catalog:' } }),
  'plugproof.config.json': { versionFiles: [{ path: 'v.js', pattern: "'{version}'" }] },
  'v.js': "export default '0.0.0';\n",
  'pnpm-workspace.yaml': 'catalog:\n  zod: ^4.0.0\n',
  '.claude-plugin/plugin.json': { name: 'notes', version: '{{VERSION}}', description: 'N', author: { name: 'A' } },
  '.mcp.json': { mcpServers: { notes: { command: 'npx', args: ['-y', 'notes@${VERSION}'] } } },
  'server.json': {
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    name: 'io.github.acme/notes',
    description: 'Notes',
    version: '$VERSION',
    packages: [
      { registryType: 'npm', identifier: 'notes', version: '${VERSION}', transport: { type: 'stdio' } },
      { registryType: 'oci', identifier: 'ghcr.io/acme/notes:v${VERSION}', transport: { type: 'stdio' } },
    ],
  },
};

test('--as-version packs and signs the stamped files, and writes none of them', async () => {
  const [cwd, out] = [folder(TEMPLATES), folder()];
  const [pack, evidence, key] = ['notes.tgz', 'evidence.json', 'key'].map((name) => join(out, name));
  await keygen({ cwd, out: key });
  const report = await gate({ cwd, asVersion: 'v2.1.0', run: false, pack, sign: `${key}.key`, evidence });
  const [{ version, stamped, coming }] = report.targets;
  assert.deepEqual([faultsOf(report), version, coming], [[], '2.1.0', undefined]);
  assert.deepEqual(stamped, ['.claude-plugin/plugin.json', '.mcp.json', 'package.json', 'server.json', 'v.js']);

  const packed = (file) => execFileSync('tar', ['-xzOf', pack, `package/${file}`], { encoding: 'utf8' });
  const manifest = JSON.parse(packed('package.json'));
  assert.deepEqual([manifest.version, manifest.devDependencies], ['2.1.0', { zod: '^4.0.0' }]);
  assert.match(packed('server.json'), /notes:v2\.1\.0/);
  assert.doesNotMatch(packed('server.json') + packed('.mcp.json'), /VERSION/);
  assert.match(readFileSync(join(cwd, 'package.json'), 'utf8'), /0\.0\.0-development/);

  const holds = async (target) =>
    (await verify({ cwd, evidence, key: `${key}.pub`, targets: [target] })).verdict === 'pass';
  assert.deepEqual([await holds(pack), await holds('.')], [true, false]);
  await sync({ cwd, to: '2.1.0', stamp: true, write: true });
  assert.equal(await holds('.'), true);
});

test('--as-version refuses what it cannot stamp', async () => {
  const blank = (name, more) => npm(`packages/${name}/`, name, '0.0.0', more);
  for (const [files, asVersion, message] of [
    [npm('', 'a'), 'next', /one exact version/],
    [workspace(), '2.0.0', /holds 2 packages/],
    [{ ...blank('a'), ...blank('b', { dependencies: { a: 'workspace:*' } }) }, '2.0.0', /b depends on a/],
  ])
    await assert.rejects(check({ cwd: folder(files), asVersion }), { code: 'usage', message });
  const { targets } = await check({ cwd: folder(workspace(blank('b'))), asVersion: '2.0.0' });
  assert.deepEqual(
    targets.map(({ version }) => version),
    ['1.2.0', '2.0.0'],
  );
  const cwd = folder(workspace({ 'plugproof.config.json': { versionFiles: ['packages/a/a.js'] } }));
  assert.equal((await check({ cwd, targets: ['packages/b'], asVersion: '2.0.0' })).targets[0].version, '2.0.0');
});
