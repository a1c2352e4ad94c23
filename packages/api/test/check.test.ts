import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { check, explain } from '@plugproof/api';
import { folder, needs, writeFiles } from '@plugproof/testkit';
import { faultsOf } from '@plugproof/testkit/packages';
import { rawZip } from '../../artifact/test/support.ts';

const plugin = (name, version = '1.0.0') => ({
  [`${name}/.codex-plugin/plugin.json`]: { name, version, description: 'Does things.' },
  [`${name}/package.json`]: { name, version: '1.0.0' },
  [`${name}/skills/one/SKILL.md`]: '---\nname: one\ndescription: Does one thing.\n---\n',
});
const drifting = (config) =>
  folder({ ...plugin('a', '0.9.0'), ...plugin('b'), ...(config && { 'plugproof.config.json': config }) });
const RULE = 'metadata/version-mismatch';

test('each package has its verdict, and a finding its place', async () => {
  const report = await check({ cwd: drifting() });
  assert.deepEqual(
    report.targets.map(({ path, verdict }) => `${path} ${verdict}`),
    ['a fail', 'b pass'],
  );
  const [{ rule, file, line }] = report.findings;
  assert.deepEqual([rule, file, line], [RULE, 'a/.codex-plugin/plugin.json', 3]);
});

test('a fingerprint survives moved lines', async () => {
  const cwd = drifting();
  const [before] = (await check({ cwd })).findings;
  writeFiles(cwd, { 'a/.codex-plugin/plugin.json': '\n\n\n\n{"version": "0.8.0", "name": "a"}' });
  const [after] = (await check({ cwd })).findings;
  assert.deepEqual([after.line, after.fingerprint], [5, before.fingerprint]);
});

test('no package at all is an error, not a pass', async () => {
  await assert.rejects(check({ cwd: folder({ 'a.txt': '' }) }), { code: 'no-target' });
  await assert.rejects(check({ cwd: drifting({ ignore: ['a', 'b'] }) }), { code: 'no-target' });
});

test('every leniency is listed in the report', async () => {
  const lowered = await check({ cwd: drifting({ rules: { [RULE]: 'warning' } }) });
  assert.deepEqual([lowered.verdict, lowered.findings[0].originalSeverity], ['pass', 'error']);
  for (const [config, by] of [
    [{ rules: { 'metadata/*': 'off' } }, 'config'],
    [{ ignore: ['**/plugin.json'] }, 'config'],
    [{ waivers: [{ rule: RULE, target: 'a', reason: 'Stamped in CI', expires: '2999-01-01' }] }, 'waiver'],
  ]) {
    const report = await check({ cwd: drifting(config) });
    assert.deepEqual(
      [report.verdict, report.findings, report.waived.map(({ waiver }) => waiver.by)],
      ['pass', [], [by]],
    );
  }
  const ignored = await check({ cwd: drifting({ ignore: ['a/'] }) });
  assert.deepEqual([ignored.targets.length, ignored.notChecked[0].what], [1, 'a']);
  assert.equal((await check({ cwd: drifting({ ignore: ['a'] }), config: false })).verdict, 'fail');
});

test('a waiver holds through its last day; expired and unused ones are reported', async () => {
  const [{ fingerprint }] = (await check({ cwd: drifting() })).findings;
  const cwd = drifting({
    waivers: [
      { fingerprint, reason: 'Soon', expires: '2030-06-01' },
      { rule: 'security/secret', reason: 'Old' },
    ],
  });
  assert.deepEqual(faultsOf(await check({ cwd, now: () => new Date('2030-06-01T23:59Z') })), [
    'warning manifest/unused-waiver',
  ]);
  const late = await check({ cwd, now: () => new Date('2030-06-02T00:00Z') });
  assert.deepEqual(faultsOf(late), [
    `error ${RULE}`,
    'warning manifest/expired-waiver',
    'warning manifest/unused-waiver',
  ]);
  assert.deepEqual([late.findings[1].file, late.findings[1].line], ['plugproof.config.json', 3]);
});

test('a baseline excuses old findings only', async () => {
  const cwd = drifting();
  writeFiles(cwd, { 'old.json': await check({ cwd }) });
  assert.equal((await check({ cwd, baseline: 'old.json' })).verdict, 'pass');
  writeFiles(cwd, plugin('b', '2.0.0'));
  assert.deepEqual(
    (await check({ cwd, baseline: 'old.json' })).findings.map(({ target }) => target),
    ['b'],
  );
});

test('--only, --fail-on and --min-trust change the verdict', async () => {
  assert.equal((await check({ cwd: drifting(), only: ['security'] })).verdict, 'pass');
  const cwd = folder({
    '.claude-plugin/plugin.json': { name: 'a' },
    '.mcp.json': { mcpServers: { a: { command: 'npx', args: ['-y', 'some-mcp'] } } },
  });
  const { verdict, targets } = await check({ cwd });
  assert.ok(verdict === 'pass' && targets[0].trust.score < 100);
  assert.equal((await check({ cwd, failOn: 'warning' })).verdict, 'fail');
  assert.ok(faultsOf(await check({ cwd, minTrust: 100 })).includes('error security/low-trust'));
});

test('the matrix says what each host would do, waived or not', async () => {
  const cwd = folder({
    ...plugin('a'),
    'a/skills/two/SKILL.md': '---\nname: two\n---\nText.\n',
    'plugproof.config.json': { rules: { 'manifest/*': 'off' } },
  });
  const rows = Object.fromEntries(
    (await check({ cwd })).targets[0].compatibility.map(({ host, status }) => [host, status]),
  );
  assert.deepEqual([rows.codex, rows['claude-code'], rows['gemini-cli']], ['partial', 'loads', 'does-not-load']);
});

test('a bad configuration is refused with its line and cause', async () => {
  for (const [text, message] of [
    ['{\n  // a comment\n  "failsOn": "error"\n}', /config\.json:3: .*did you mean "failOn"/],
    ['{ "rules": { "metadata/version-mismach": "off" } }', /did you mean "metadata\/version-mismatch"/],
    ['{ "waivers": [{ "rule": "security/secret" }] }', /reason" is missing/],
    ['{ "formatVersion": 2 }', /needs a newer plugproof/],
    ['{ "targets": ["https://example.invalid/mcp"] }', /outside this project/],
    ['{ "targets": ["../.."] }', /outside this project/],
    ['{\n"ignore": [\n', /config\.json:\d: not valid JSON/],
  ]) {
    await assert.rejects(check({ cwd: drifting(text) }), { code: 'config', message });
  }
  await assert.rejects(check({ cwd: drifting(), config: 'absent.json' }), {
    code: 'config',
    message: /absent\.json: no such file/,
  });
});

test("a configuration is read as editors save it, and never from the target's folder", async () => {
  const text = '\ufeff{\r\n  "ignore": ["a",],\r\n}\r\n';
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le')])
    assert.equal((await check({ cwd: drifting(bytes) })).verdict, 'pass');
  assert.equal((await check({ cwd: folder(), targets: [drifting({ rules: { [RULE]: 'off' } })] })).verdict, 'fail');
});

test('two calls at once keep to their own folder, and an abort ends one alone', async () => {
  const [failed, passed, aborted] = await Promise.allSettled([
    check({ cwd: drifting() }),
    check({ cwd: folder(plugin('c')) }),
    check({ cwd: drifting(), signal: AbortSignal.abort() }),
  ]);
  assert.deepEqual([failed.value.verdict, passed.value.verdict, aborted.reason.code], ['fail', 'pass', 'aborted']);
});

test('--since judges a version that lives only in the marketplace, wherever its entry moves', async () => {
  const market = (...entries) => ({
    '.claude-plugin/marketplace.json': {
      name: 'market',
      owner: { name: 'Owner' },
      plugins: entries.map(([name, version]) => ({ name, version, source: `./${name}` })),
    },
  });
  const skill = (name, text) => ({ [`${name}/skills/one/SKILL.md`]: `---\nname: one\ndescription: ${text}\n---\n` });
  const cwd = folder({ ...market(['a', '1.0.0'], ['b', '2.0.0']), ...skill('a', 'Old.'), ...skill('b', 'Old.') });
  execSync('git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first', { cwd });
  writeFiles(cwd, { ...market(['b', '2.1.0'], ['a', '1.0.0']), ...skill('a', 'New.'), ...skill('b', 'New.') });
  const { findings } = await check({ cwd, since: 'HEAD' });
  assert.deepEqual(
    findings.map(({ target, rule }) => `${target} ${rule}`),
    ['a metadata/version-not-bumped'],
  );
});

const server = (entry = {}) => ({
  'package.json': { name: 'a-mcp', version: '1.0.0', mcpName: 'com.example/app', bin: 'dist/cli.js' },
  'dist/cli.js': '#!/usr/bin/env node\n',
  'server.json': {
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    name: 'com.example/app',
    description: 'Does things.',
    version: '1.0.0',
    packages: [{ registryType: 'npm', identifier: 'a-mcp', version: '1.0.0', transport: { type: 'stdio' } }],
    ...entry,
  },
});

test('what stops npm from packing is one finding, and the rest is still checked', needs('mkfifo'), async () => {
  const cwd = folder(server({ version: '0.9.0' }));
  execSync('mkfifo dist/.npmignore', { cwd });
  assert.deepEqual(faultsOf(await check({ cwd })).sort(), [`error ${RULE}`, 'error packaging/special-file']);
});

test('a value that the registry refuses is not also compared', async () => {
  assert.deepEqual(faultsOf(await check({ cwd: folder(server({ name: 'a' })) })), ['error manifest/invalid-name']);
  assert.deepEqual(faultsOf(await check({ cwd: folder(server({ version: '^1.0.0' })) })), [
    'error manifest/registry-rule',
  ]);
});

test('an unbuilt server loads nowhere, and --only leaves out the matrix with its area', async () => {
  const { 'dist/cli.js': _, ...unbuilt } = server();
  const cwd = folder(unbuilt);
  assert.equal((await check({ cwd })).targets[0].compatibility[0].status, 'does-not-load');
  const [{ compatibility, trust }] = (await check({ cwd, only: ['manifest'] })).targets;
  assert.deepEqual([compatibility, trust], [[], undefined]);
});

test('a waiver is not called unused when its rule had no turn', async () => {
  const waivers = ['dependencies/advisory', 'metadata/version-not-bumped', 'packaging/junk'].map((rule) => ({
    rule,
    reason: 'Known',
  }));
  const cwd = folder({ ...plugin('a'), 'plugproof.config.json': { waivers } });
  assert.deepEqual(faultsOf(await check({ cwd })), ['warning manifest/unused-waiver']);
  assert.deepEqual(faultsOf(await check({ cwd, only: ['security'] })), []);
});

test('a configured target cannot leave the project through a link', async () => {
  const cwd = folder({ 'plugproof.config.json': { targets: ['out/a'] } });
  symlinkSync(drifting(), join(cwd, 'out'), 'junction');
  await assert.rejects(check({ cwd }), { code: 'config', message: /outside this project/ });
});

test('--installed judges a folder as it stands, for the host that holds it, and lists what it passed over', async () => {
  const cached = '.claude/plugins/cache/market/a/1.0.0';
  const HOME = folder({
    [`${cached}/.claude-plugin/plugin.json`]: { name: 'a', description: 'Does things.' },
    [`${cached}/.mcp.json`]: { a: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/dist/a.js'] } },
    [`${cached}/.gitignore`]: 'dist\n',
    [`${cached}/dist/a.js`]: '',
    '.claude/skills/plain/SKILL.md': 'Only Codex needs frontmatter.\n',
    '.agents/skills/empty/notes.txt': '',
  });
  const { verdict, targets, notChecked } = await check({
    cwd: folder(),
    env: { HOME, USERPROFILE: HOME },
    installed: true,
  });
  assert.deepEqual([verdict, targets.length], ['pass', 2]);
  assert.match(notChecked[0].reason, /skills\/empty: no plugin/);
});

const bundle = {
  manifest_version: '0.3',
  name: 'a',
  version: '1.0.0',
  description: 'A.',
  author: { name: 'A' },
  server: { type: 'node', entry_point: 'a.js', mcp_config: { command: 'node', args: ['${__dirname}/a.js'] } },
};

test('bytes after the end of a bundle fail it, unless they are a signature', async () => {
  const zip = rawZip([{ path: 'manifest.json', text: JSON.stringify(bundle) }, { path: 'a.js' }]);
  for (const [tail, faults] of [
    ['', []],
    ['stray', ['error manifest/invalid-archive']],
    ['MCPB_SIG_V1…MCPB_SIG_END', ['warning manifest/invalid-archive']],
  ]) {
    const cwd = folder({ 'a.mcpb': Buffer.concat([zip, Buffer.from(tail)]) });
    assert.deepEqual(faultsOf(await check({ cwd, targets: ['a.mcpb'] })), faults);
  }
});

test('what `mcpb pack` leaves out of a folder is not shipped', async () => {
  const cwd = folder({
    'manifest.json': bundle,
    'a.js': '',
    'debug.log': '',
    '.mcpbignore': 'coverage',
    'coverage/lcov.info': '',
  });
  assert.deepEqual(faultsOf(await check({ cwd })), []);
  writeFiles(cwd, { '.mcpbignore': '' });
  assert.deepEqual(faultsOf(await check({ cwd })), ['warning packaging/junk']);
});

test('slips that would otherwise pass in silence', async () => {
  const { 'a/.codex-plugin/plugin.json': manifest, ...parts } = plugin('a');
  const uv = { command: 'uv', args: ['run', '--directory', '${CLAUDE_PLUGIN_ROOT}', 'main.py'] };
  const python = { '.claude-plugin/plugin.json': manifest, '.mcp.json': { a: uv } };
  for (const [files, faults] of [
    [{ ...parts, 'a/.codex_plugin/plugin.json': manifest }, ['error manifest/misplaced-file']],
    [{ ...plugin('a'), 'a/pyproject.toml': '[project\n' }, ['error manifest/invalid-toml']],
    [{ ...plugin('a'), 'a/package.json': { name: 'a', version: 1 } }, ['warning manifest/wrong-type']],
    [
      { '.codex-plugin/plugin.json': manifest, '.claude-plugin/plugin.json': manifest },
      ['warning manifest/no-manifest'],
    ],
    [python, ['error manifest/missing-file']],
    [{ ...python, 'main.py': '' }, []],
  ])
    assert.deepEqual(faultsOf(await check({ cwd: folder(files) })), faults);
  await assert.rejects(check({ cwd: drifting(), targets: ['a/.codex-plugin/plugin.json'] }), { hint: /instead: a$/ });
});

test('every rule has one id, and says why and how', async () => {
  const rules = await explain();
  assert.equal(new Set(rules.map(({ id }) => id)).size, rules.length);
  assert.deepEqual(
    rules.filter(({ id, summary, why, fix }) => !(/^[a-z]+\/[a-z0-9-]+$/.test(id) && summary && why && fix)),
    [],
  );
  await assert.rejects(explain({ rule: 'version-mismach' }), { hint: 'Did you mean version-mismatch?' });
});
