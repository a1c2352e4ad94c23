import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { executable, folder, needs, writeFiles } from '@plugproof/testkit';
import { faultsOf, needsLinux, serverFiles } from '../../testkit/src/packages.ts';
import { npmEnv, startRegistry } from '../../testkit/src/registry.ts';
import { gate, plan } from '../src/index.ts';

const under = (dir, files) => Object.fromEntries(Object.entries(files).map(([name, file]) => [`${dir}/${name}`, file]));
const manifest = (name, version, more) => ({
  name,
  version,
  license: 'MIT',
  keywords: ['mcp'],
  bin: 'server.mjs',
  ...more,
});
const release = (name, version, more) => ({
  'package.json': manifest(name, version, more),
  'server.mjs': '#!/usr/bin/env node\n',
});
const plugin = (name, version, skill = 'tides') => ({
  '.claude-plugin/plugin.json': { name, version, description: 'Tide tables.' },
  [`skills/${skill}/SKILL.md`]: `---\nname: ${skill}\ndescription: Looks up the tide at a harbour when asked.\n---\nAsk.\n`,
});

/** For each target: that it was compared, or the code of the reason why not. */
const comparisons = ({ targets, notChecked }) =>
  Object.fromEntries(
    targets.map(({ path, changes }) => {
      const gap = notChecked.find(({ target, what }) => target === path && what === 'changes');
      return [path, changes ? 'compared' : `${gap?.code}${gap?.required ? ', required' : ''}`];
    }),
  );

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.test', ...args], {
    cwd,
    env: { PATH: process.env.PATH },
  });

function tagged(files) {
  const cwd = folder(files);
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Release'],
    ['tag', 'v1'],
  ])
    git(cwd, ...args);
  return cwd;
}

test('published: each package meets its own last release, and a first release passes', async (t) => {
  const packages = [
    release('a-mcp', '1.1.0-rc.1'),
    release('a-mcp', '0.1.0'),
    release('a-mcp', '1.0.0', { engines: { node: '>=999' } }),
    release('c-mcp', '9.0.0'),
  ];
  const registry = await startRegistry({ packages });
  t.after(registry.close);
  const cwd = folder({
    ...under('a', release('a-mcp', '1.0.1')),
    ...under('b', release('b-mcp', '1.0.0')),
    ...under('c', release('c-mcp', '1.0.0', { private: true })),
    ...under('d', plugin('d', '1.0.0')),
  });
  const report = await gate({ cwd, env: registry.env, against: 'published', run: false });
  assert.deepEqual(comparisons(report), { a: 'compared', b: 'first-release', c: 'not-compared', d: 'not-compared' });
  assert.deepEqual([report.verdict, report.targets[0].changes.from], ['pass', '1.0.0']);
  assert.ok(!registry.requests.some((request) => request.includes('c-mcp')));

  const again = folder({ ...release('a-mcp', '1.1.0-rc.1'), 'lib.mjs': '' });
  writeFiles(again, {
    'plugproof.config.json': { packages: { '.': { rules: { 'changes/version-reused': 'note' } } } },
  });
  const { findings } = await gate({ cwd: again, env: registry.env, against: 'published', run: false });
  assert.equal(findings.find(({ rule }) => rule === 'changes/version-reused').severity, 'note');

  const elsewhere = folder(release('b-mcp', '1.0.0', { publishConfig: { registry: 'http://127.0.0.1:1/' } }));
  const other = await gate({ cwd: elsewhere, env: registry.env, against: 'published', run: false });
  assert.deepEqual(comparisons(other), { '.': 'not-compared, required' });
});

test('published: a registry that cannot be reached is not taken for a first release', async () => {
  const registry = await startRegistry();
  await registry.close();
  const report = await gate({
    cwd: folder(release('a-mcp', '1.0.0')),
    env: npmEnv(registry.url),
    against: 'published',
    run: false,
  });
  assert.deepEqual([report.verdict, comparisons(report)], ['incomplete', { '.': 'not-compared, required' }]);
});

test(
  'a git ref: packages are paired, nothing of the repository is run, and a missing build is named',
  needs('git'),
  async () => {
    const built = { bin: 'dist/server.mjs', files: ['dist'], scripts: { build: 'tsc' } };
    const cwd = tagged({
      '.gitignore': 'dist\n',
      '.gitattributes': '* filter=trap\n',
      ...under('a', plugin('a', '1.0.0')),
      'b/package.json': manifest('b-mcp', '1.0.0', built),
      'b/dist/server.mjs': executable('#!/usr/bin/env node\n'),
    });
    const trap = join(folder(), 'ran');
    git(cwd, 'config', 'filter.trap.smudge', `touch ${trap}`);
    git(cwd, 'rm', '-rq', 'a/skills');
    writeFiles(cwd, { ...under('a', plugin('a', '1.0.1', 'waves')), ...under('c', plugin('c', '1.0.0')) });
    const report = await gate({ cwd, against: 'v1', run: false });
    assert.deepEqual(comparisons(report), { a: 'compared', b: 'not-compared, required', c: 'first-release' });
    assert.match(
      report.notChecked.find(({ target, required }) => target === 'b' && required).reason,
      /^v1 has no build/,
    );
    assert.deepEqual(
      report.targets[0].changes.items
        .filter(({ subject }) => subject === 'skill')
        .map(({ name }) => name)
        .sort(),
      ['tides', 'waves'],
    );
    assert.equal(existsSync(trap), false);

    const fromOutside = await gate({ cwd: folder(), targets: [join(cwd, 'a')], against: 'v1', run: false });
    assert.deepEqual(Object.values(comparisons(fromOutside)), ['compared']);
    await assert.rejects(gate({ cwd, against: 'v2', run: false }), { code: 'no-target', message: /no such git ref/ });

    writeFiles(cwd, { 'plugproof.config.json': { packages: { a: { against: 'v1' }, b: { against: false } } } });
    const configured = await gate({ cwd, against: 'published', run: false });
    assert.deepEqual(comparisons(configured), { a: 'compared', b: 'undefined', c: 'not-compared' });
  },
);

test('the older release is started with what was made up for the newer', needsLinux, async () => {
  const needing = (condition) => serverFiles({ before: `if (!(${condition})) process.exit(1);` });
  const a = needing("process.env['TIDES' + '_KEY']");
  const b = needing("process.argv.pop() === 'tides'");
  const both = (version) => ({
    ...under('a', { 'package.json': manifest('a-mcp', version), ...a }),
    ...under('b', { 'package.json': manifest('b-mcp', version), ...b }),
  });
  const key = { name: 'TIDES_KEY', isRequired: true, isSecret: true };
  const entry = { registryType: 'npm', identifier: 'a-mcp', transport: { type: 'stdio' }, environmentVariables: [key] };
  // Only the newer release says how each is started.
  const cwd = folder({
    ...both('1.0.1'),
    'a/server.json': { name: 'io.github.acme/tides', description: 'Echoes.', version: '1.0.1', packages: [entry] },
    'b/README.md': '```json\n{ "mcpServers": { "b": { "command": "npx", "args": ["-y", "b-mcp", "tides"] } } }\n```\n',
  });
  const { targets, notChecked, findings } = await gate({ cwd, against: folder(both('1.0.0')), call: ['none'] });
  assert.deepEqual(
    targets.map(({ servers }) => servers[0].outcome),
    ['probed', 'probed'],
  );
  assert.deepEqual(
    notChecked.filter(({ code, required }) => code === 'not-compared' && required),
    [],
  );
  assert.deepEqual(faultsOf({ findings: findings.filter(({ rule }) => rule.startsWith('changes/')) }), []);
});

test('an older release that needs approval gives its digest, and takes it', needsLinux, async () => {
  const files = (version) => ({ 'package.json': manifest('a-mcp', version), ...serverFiles() });
  const options = {
    cwd: folder(files('1.0.1')),
    against: folder(files('1.0.0')),
    requireApproval: true,
    call: ['none'],
  };
  const { digest } = await plan(options);
  const first = await gate({ ...options, approve: digest });
  const [older] = /sha256:\w+/.exec(first.notChecked.map(({ reason }) => reason).join());
  const second = await gate({ ...options, approve: [digest, older] });
  assert.deepEqual([first.verdict, second.verdict], ['incomplete', 'pass']);
});

test("a package's release is judged by its own version, and not by that of a plugin beside it", async () => {
  const files = (version) => ({
    ...release('a-mcp', version),
    'lib.mjs': `export default '${version}';`,
    'gemini-extension.json': { name: 'tides', version: '0.1.0' },
  });
  const { targets } = await gate({ cwd: folder(files('1.0.1')), against: folder(files('1.0.0')), run: false });
  assert.deepEqual([targets[0].changes.from, targets[0].changes.to], ['1.0.0', '1.0.1']);
});

test('--fail-on change needs something to compare with', async () => {
  await assert.rejects(gate({ cwd: folder(plugin('a', '1.0.0')), failOn: 'change' }), { code: 'usage' });
});
