import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, writeFiles } from '@plugproof/testkit';
import { faultsOf, needsLinux, serverFiles } from '../../testkit/src/packages.ts';
import { check, gate, keygen, plan, verify } from '../src/index.ts';
import { matchesPackage, packageEntry } from '../src/settings/packages.ts';

const under = (dir, files) => Object.fromEntries(Object.entries(files).map(([name, file]) => [`${dir}/${name}`, file]));
const member = (name, before = '', manifest = {}) =>
  under(`packages/${name}`, {
    'package.json': {
      name: `@acme/${name}`,
      version: '1.0.0',
      license: 'MIT',
      keywords: ['mcp'],
      bin: 'server.mjs',
      ...manifest,
    },
    ...serverFiles({ before }),
  });
const workspace = (packages, ...members) =>
  folder(
    Object.assign(
      { 'package.json': { private: true, workspaces: ['packages/*'] }, 'plugproof.config.json': { packages } },
      ...members,
    ),
  );

test('a glob matches package folders as a workspace does', () => {
  const config = { source: { folder: '/repo' } };
  const cases = {
    'packages/*': ['packages/a'],
    './packages/a/': ['packages/a'],
    'packages/**': ['packages/a', 'packages/a/plugin'],
    '**/plugin': ['packages/a/plugin'],
    '*': ['a'],
    a: ['a'],
    '.': ['.'],
    './': ['.'],
    '**': ['.', 'a', 'packages/a', 'packages/a/plugin'],
  };
  const paths = ['.', 'a', 'packages/a', 'packages/a/plugin', '../other'];
  for (const [glob, expected] of Object.entries(cases))
    assert.deepEqual(
      paths.filter((path) => matchesPackage(glob, join('/repo', path), config)),
      expected,
      glob,
    );
});

test('a later entry replaces a list, and adds to the variables', () => {
  const packages = { '*': { args: ['-a'], env: { A: '1', B: '1' }, timeout: 5 }, b: { args: ['-b'], env: { B: '2' } } };
  const { args, env, timeout } = packageEntry({ value: { packages }, source: { folder: '/repo' } }, '/repo/b');
  assert.deepEqual({ args, env, timeout }, { args: ['-b'], env: { A: '1', B: '2' }, timeout: 5 });
});

test('rules hold for one package, and a glob that matches nothing is named', async () => {
  const broken = { bin: { server: 'server.mjs', other: 'core.mjs' } };
  const packages = { 'packages/a': { rules: { 'manifest/*': 'off' } }, 'package/b': { args: [] } };
  const cwd = workspace(packages, member('a', '', broken), member('b', '', broken));
  const { findings, notChecked } = await check({ cwd });
  assert.deepEqual(
    findings.filter(({ rule }) => rule === 'manifest/ambiguous-bin').map(({ target }) => target),
    ['packages/b'],
  );
  const unmatched = (gaps) => gaps.filter(({ code }) => code === 'unmatched-glob').map(({ what }) => what);
  assert.deepEqual(unmatched(notChecked), ['"package/b" under "packages" in plugproof.config.json']);
  assert.deepEqual(unmatched((await check({ cwd, targets: ['packages/b'] })).notChecked), []);
});

test('a bad entry is refused with its line, and a file may not reach outside its project', async () => {
  const withEntry = (entry) => ({ cwd: workspace({ 'packages/a': entry }, member('a')) });
  await assert.rejects(check(withEntry({ arg: [] })), /plugproof.config.json:\d+: .*arg" is not a known key/);
  await assert.rejects(check(withEntry({ rules: { 'no/such': 'off' } })), /there is no rule "no\/such"/);
  await assert.rejects(check(withEntry({ serves: 'http://example.test:80/' })), /loopback URL/);
  for (const entry of [
    { against: folder() },
    { against: 'git+file:///none' },
    { scenario: join(folder({ 'a.json': {} }), 'a.json') },
  ])
    await assert.rejects(gate(withEntry(entry)), { code: 'config', message: /is outside this project/ });
});

const BUNDLE = {
  manifest_version: '0.3',
  name: 'demo',
  version: '1.0.0',
  description: 'Echoes.',
  author: { name: 'Acme' },
};
const SCENARIO = { goal: 'Echo', gather: [{ id: 'said', tool: 'echo', args: { text: 'hi' } }] };

test('what an entry grants needs approval, and reaches no other package', async () => {
  const entry = { env: { KEY: '${env:ACME_KEY}' }, scenario: 'e2e.json', sandbox: { limits: { memoryMiB: 512 } } };
  const cwd = workspace({ 'packages/b': entry }, member('a'), member('b'), { 'packages/b/e2e.json': SCENARIO });
  const { servers, admitted } = await plan({ cwd, env: { ...process.env, ACME_KEY: 'made-up-value' } });
  assert.equal(admitted, false);
  assert.deepEqual(
    servers.map(({ decision, secrets }) => [decision, secrets]),
    [
      ['allow', []],
      ['review', ['ACME_KEY']],
    ],
  );
  assert.deepEqual(servers[1].reasons, ['a file asks for the secret ACME_KEY', 'a file asks for calls to echo']);
});

test('each package is run with its own settings, and one signature covers every archive', needsLinux, async () => {
  const writes = "fs.writeFileSync(os.homedir() + '/state', '');";
  const cwd = workspace(
    {
      'packages/b': { args: ['--region=eu'], env: { MODE: 'b' }, scenario: 'e2e.json' },
      'packages/c': { permissions: {} },
    },
    member('a', `${writes} if (process.argv.length > 2 || process.env.MODE) process.exit(1);`),
    member('b', "if (process.argv.pop() !== '--region=eu' || process.env.MODE !== 'b') process.exit(1);"),
    member('c', writes, { private: true }),
    { 'packages/b/e2e.json': SCENARIO },
  );
  const failed = await gate({ cwd, targets: ['packages/c'], guess: false });
  assert.deepEqual(faultsOf(failed), ['error behaviour/undeclared']);

  const keys = folder();
  await keygen({ cwd: keys, out: 'release' });
  const signing = { sign: join(keys, 'release.key'), evidence: 'evidence.json' };
  writeFiles(cwd, member('c', '', { private: true }));
  const report = await gate({ cwd, guess: false, pack: 'out/npm', ...signing });
  assert.equal(report.verdict, 'pass');
  assert.deepEqual(
    report.targets.map(({ scenario }) => scenario?.verdict),
    [undefined, 'pass', undefined],
  );
  const archives = readdirSync(join(cwd, 'out/npm'));
  assert.deepEqual(archives, ['acme-a-1.0.0.tgz', 'acme-b-1.0.0.tgz']);
  for (const target of ['.', ...archives.map((name) => `out/npm/${name}`)]) {
    const result = await verify({ cwd, evidence: 'evidence.json', key: join(keys, 'release.pub'), targets: [target] });
    assert.equal(result.verdict, 'pass', target);
  }
});

test('--pack refuses what it cannot keep, and keeps nothing of a gate that failed', async () => {
  const cwd = workspace({}, member('a'), member('b', '', { bin: 'missing.mjs' }));
  await assert.rejects(gate({ cwd, pack: 'a.tgz' }), { message: /there are 2/, hint: /name a folder/ });
  await assert.rejects(gate({ cwd, pack: 'a.zip' }), /must end in/);
  assert.equal((await gate({ cwd, pack: 'out/', run: false })).verdict, 'fail');
  assert.equal(existsSync(join(cwd, 'out')), false);
});

test('a bundle whose manifest is kept apart is run and signed with the files of its root', needsLinux, async () => {
  const manifest = {
    ...BUNDLE,
    server: {
      type: 'node',
      entry_point: 'dist/server.mjs',
      mcp_config: { command: 'node', args: ['${__dirname}/dist/server.mjs'] },
    },
  };
  const cwd = folder({
    'plugproof.config.json': { packages: { bundle: { bundleRoot: '..' } } },
    '.gitignore': 'dist\n',
    'src/notes.txt': 'not shipped',
    'bundle/manifest.json': manifest,
    'bundle/.mcpbignore': 'src/\n',
    ...under('dist', serverFiles({ before: "if (fs.existsSync(import.meta.dirname + '/../src')) process.exit(1);" })),
  });
  const keys = folder();
  await keygen({ cwd: keys, out: 'release' });
  const evidence = join(keys, 'evidence.json');
  const report = await gate({ cwd, sign: join(keys, 'release.key'), evidence });
  assert.deepEqual([report.verdict, faultsOf(report), report.targets[0].servers[0].outcome], ['pass', [], 'probed']);
  const verified = async () =>
    (await verify({ cwd, evidence, key: join(keys, 'release.pub'), targets: ['.'] })).verdict;
  assert.equal(await verified(), 'pass');
  writeFiles(cwd, { 'dist/core.mjs': '' });
  assert.equal(await verified(), 'fail');
});

test('a command after a folder is the server of its package', needsLinux, async () => {
  const cwd = workspace({}, member('a', "if (!process.argv.includes('typed')) process.exit(1);"));
  const command = ['node', 'packages/a/server.mjs', 'typed'];
  const { verdict, targets } = await gate({ cwd, targets: ['packages/a'], command });
  const servers = targets.map(({ path, servers }) => [path, servers.map(({ name, outcome }) => `${name} ${outcome}`)]);
  assert.deepEqual([verdict, servers], ['pass', [['packages/a', ['main probed']]]]);
  await assert.rejects(gate({ cwd, targets: ['packages/a'], command, pack: 'a.tgz' }), /runs the working tree/);

  const noManifest = await gate({
    cwd: folder({ 'go.mod': 'module a' }),
    targets: ['.'],
    command: ['./a'],
    run: false,
  });
  assert.equal(noManifest.targets.length, 1);
});

test('a server that writes in its working tree gets a throw-away copy', needsLinux, async () => {
  // As a development server does, it stays up after its error.
  const before = `try { fs.mkdirSync('.state/tmp', { recursive: true }); fs.appendFileSync('notes.txt', 'more'); }
    catch (error) { console.error('EROFS', error.message); await new Promise(() => setInterval(() => {}, 1000)); }`;
  const cwd = folder({ ...serverFiles({ before }), 'notes.txt': 'kept' });
  const report = await gate({ cwd, command: ['node', 'server.mjs'], call: ['none'], timeout: 3600 });
  assert.deepEqual([report.verdict, faultsOf(report)], ['pass', []]);
  assert.deepEqual([existsSync(join(cwd, '.state')), readFileSync(join(cwd, 'notes.txt'), 'utf8')], [false, 'kept']);
});

test("a server's companions are not started: its command-line tool, and the bundle of its own code", async () => {
  const server = {
    type: 'node',
    entry_point: 'server.mjs',
    mcp_config: { command: 'node', args: ['${__dirname}/server.mjs'] },
  };
  const cwd = workspace(
    { 'packages/a/bundle': { bundleRoot: '..' } },
    member('a'),
    member('tool', '', { keywords: ['mcp', 'cli'] }),
    { 'packages/a/bundle/manifest.json': { ...BUNDLE, server } },
  );
  const { servers, notChecked } = await plan({ cwd });
  assert.deepEqual(
    servers.map(({ target }) => target),
    ['packages/a'],
  );
  assert.deepEqual(
    notChecked.map(({ target, required }) => [target, Boolean(required)]),
    [['packages/a/bundle', false]],
  );
});
