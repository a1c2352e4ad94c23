import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { test } from 'node:test';
import { check, explain } from '@plugproof/api';
import { folder, writeFiles } from '@plugproof/testkit';
import { faultsOf } from '@plugproof/testkit/packages';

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

test('every rule has one id, and says why and how', async () => {
  const rules = await explain();
  assert.equal(new Set(rules.map(({ id }) => id)).size, rules.length);
  assert.deepEqual(
    rules.filter(({ id, summary, why, fix }) => !(/^[a-z]+\/[a-z0-9-]+$/.test(id) && summary && why && fix)),
    [],
  );
  await assert.rejects(explain({ rule: 'version-mismach' }), { hint: 'Did you mean version-mismatch?' });
});
