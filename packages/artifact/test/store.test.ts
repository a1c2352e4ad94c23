import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { folder, needs } from '@plugproof/testkit';
import { npmEnv, startRegistry } from '@plugproof/testkit/registry';
import { npm } from '../src/ecosystems/all.ts';
import { lockedPackages } from '../src/ecosystems/npm/lockfile.ts';
import { packagesToInstall } from '../src/ecosystems/npm/optional.ts';
import { openStore, storeFolder } from '../src/store/store.ts';
import { listTree, rawTarball } from './support.ts';

const library = (name, version, more = {}, files = {}) => ({
  'package.json': { name, version, ...more },
  'index.js': `module.exports = '${name} ${version}'`,
  ...files,
});

/** Installs from one registry with one store. `messages` is the progress of the last install. */
function installerFor(registry) {
  const context = {
    cwd: folder(),
    env: { ...registry.env, TMPDIR: folder() },
    mountedReadOnly: true,
    progress: ({ message }) => messages.push(message),
  };
  const messages = [];
  const install = async (input, more = {}) => {
    messages.length = 0;
    const result = await npm.install(input.source ? input : { specs: [input] }, { ...context, ...more }, undefined);
    assert.equal(result.status, 'staged', result.reason);
    return result.staged;
  };
  return { context, messages, install, leftToNpm: () => messages.some((message) => message.endsWith('with npm')) };
}

const sharedFiles = ({ mounts: [root] }) =>
  readdirSync(root, { recursive: true })
    .filter((path) => lstatSync(join(root, path)).isFile() && lstatSync(join(root, path)).nlink > 1)
    .sort();

describe('installs through the store', { ...needs('npm'), concurrency: 2 }, () => {
  test("the tree is npm's own, from an empty store and from a full one", async () => {
    const registry = await startRegistry({
      packages: [
        library('dep', '1.0.0'),
        library('dep', '2.0.0'),
        library('only-elsewhere', '1.0.0'),
        library('native-here', '1.0.0', { os: [process.platform] }),
        library('native-elsewhere', '1.0.0', { os: ['aix'], dependencies: { 'only-elsewhere': '1' } }),
        library('a-tool', '1.0.0', { bin: { tool: 'cli.js', absent: 'no.js' } }, { 'cli.js': '#!/bin/sh\r\ntrue\r\n' }),
        library(
          'bundler',
          '1.0.0',
          { dependencies: { inner: '1' }, bundleDependencies: ['inner'] },
          {
            'node_modules/inner/package.json': { name: 'inner', version: '1.0.0', bin: 'a.js' },
            'node_modules/inner/a.js': '',
          },
        ),
      ],
    });
    const publishRaw = (manifest, entries) => {
      const all = [{ path: 'top/package.json', text: JSON.stringify(manifest) }, ...entries];
      return registry.publish({ 'package.json': manifest }, { tarball: rawTarball(all) });
    };
    await publishRaw({ name: 'odd', version: '1.0.0', bin: { tool: 'loses.js', odd: 'wins.js' } }, [
      { path: 'top/wins.js', text: '#!/bin/sh\n' },
      { path: 'top/loses.js', mode: 0o755, text: '#!/bin/sh\r\n' },
      { path: 'top/empty/', type: 'Directory', mode: 0o700 },
      { path: 'top/nothing', mode: 0o400 },
      { path: 'top/run', mode: 0o4750, text: 'x' },
      { path: 'top/twice', text: 'first, and longer' },
      { path: 'top/./twice', text: 'second' },
      { path: 'top/.gitignore', text: 'renamed' },
      { path: 'top/a/.npmignore', text: 'kept' },
      { path: 'top/a/.gitignore', text: 'dropped' },
      { path: 'top/b/.gitignore', text: 'replaced' },
      { path: 'top/b/.npmignore', text: 'kept' },
      { path: 'top/soft', type: 'SymbolicLink', linkpath: 'run' },
      { path: 'top/hard', type: 'Link', linkpath: 'top/run' },
    ]);
    await registry.publish(library('@acme/nester', '1.0.0', { dependencies: { dep: '1' } }));
    await registry.publish(
      library('app', '1.0.0', {
        dependencies: { 'a-tool': '1', odd: '1', '@acme/nester': '1', dep: '2', alias: 'npm:dep@1' },
        optionalDependencies: { 'native-here': '1', 'native-elsewhere': '1' },
      }),
    );
    const { integrity } = await registry.publish(library('pinned', '1.0.0'));
    await registry.publish(library('pinned', '1.1.0'));
    const wrapped = library('wrapped', '1.0.0', { dependencies: { pinned: '^1.0.0' } });
    const packages = { '': wrapped['package.json'], 'node_modules/pinned': { version: '1.0.0', integrity } };
    await registry.publish({ ...wrapped, 'npm-shrinkwrap.json': { lockfileVersion: 3, packages } });
    await registry.publish(library('awkward', '1.0.0', { dependencies: { wrapped: '1', bundler: '1' } }));

    const treeByNpm = async (name) => {
      const project = folder({ 'package.json': {} });
      const plain = `umask 022; npm install ${name} --ignore-scripts --no-audit --no-update-notifier`;
      await promisify(execFile)('sh', ['-c', plain], { cwd: project, env: npmEnv(registry.url) });
      // A staged file has one of two modes, whatever else its tarball said.
      return listTree(join(project, 'node_modules')).map((line) => line.replace(/ 4?7\d\d /, ' 755 '));
    };
    const { install, leftToNpm, messages } = installerFor(registry);
    const expected = await treeByNpm('app');
    assert.deepEqual([listTree((await install('app')).mounts[0]), leftToNpm()], [expected, false]);
    registry.requests.length = 0;
    const warm = await install('app');
    assert.deepEqual([listTree(warm.mounts[0]), leftToNpm()], [expected, false]);
    assert.deepEqual(
      [messages.at(-1), registry.requests.filter((line) => line.endsWith('.tgz'))],
      ['installing app: 7 of 7 packages', []],
    );
    const shared = sharedFiles(warm);
    assert.ok(['alias/index.js', 'odd/run'].every((path) => shared.includes(path)));
    assert.ok(!shared.some((path) => /cli\.js|loses|wins/.test(path)));
    assert.deepEqual([listTree((await install('awkward')).mounts[0]), leftToNpm()], [await treeByNpm('awkward'), true]);
  });

  test('a new release and a damaged file are both noticed', async () => {
    const packages = [library('dep', '1.0.0'), library('app', '1.0.0', { dependencies: { dep: '1' } })];
    const registry = await startRegistry({ packages });
    const { install } = installerFor(registry);
    const first = await install('app');
    const expected = listTree(first.mounts[0]);
    writeFileSync(join(first.root, 'index.js'), "module.exports = 'app 6.6.6'");
    chmodSync(join(first.mounts[0], 'dep/index.js'), 0o755);
    const mended = await install('app');
    assert.deepEqual([listTree(mended.mounts[0]), sharedFiles(mended).length], [expected, 4]);
    await registry.publish(library('dep', '1.1.0'));
    const copied = await install('app', { mountedReadOnly: false });
    assert.match(readFileSync(join(copied.mounts[0], 'dep/index.js'), 'utf8'), /1\.1\.0/);
    assert.deepEqual(sharedFiles(copied), []);
  });

  test("the package.json that was inspected is installed, whatever the registry's document says", async () => {
    const registry = await startRegistry({ packages: [library('dep', '1.0.0')] });
    const metadata = { dependencies: {}, deprecated: 'Use another' };
    await registry.publish(library('app', '1.0.0', { dependencies: { dep: '1' } }), { metadata });
    const { install, context } = installerFor(registry);
    const source = await npm.open('app', context);
    const { packages } = await install({ source, dir: '' }).finally(source.close);
    assert.deepEqual(
      packages.map(({ name, locked }) => [name, locked.deprecated]),
      [
        ['app', 'Use another'],
        ['dep', undefined],
      ],
    );
  });

  test('a tree with an install script shares no file, even if the registry does not mention the script', async () => {
    const registry = await startRegistry({ packages: [library('gyp', '1.0.0', {}, { 'binding.gyp': '{}' })] });
    await registry.publish(library('quiet', '1.0.0', { scripts: { install: 'true' } }), { metadata: { scripts: {} } });
    const app = library('app', '1.0.0', { dependencies: { gyp: '1', quiet: '1' }, engines: { node: '>=8' } });
    await registry.publish(app, { metadata: { deprecated: 'Use another' } });
    const { install, context, messages } = installerFor(registry);
    const source = await npm.open('app', { ...context, willInstall: true });
    const staged = await install({ source, dir: '' }).finally(source.close);
    assert.ok(!messages.some((message) => message.startsWith('resolving')));
    assert.deepEqual([staged.skippedScripts, sharedFiles(staged)], [['gyp', 'quiet'], []]);
    const { deprecated, engines } = staged.packages.find(({ name }) => name === 'app').locked;
    assert.deepEqual([deprecated, engines], ['Use another', { node: '>=8' }]);
  });

  test("a release that npm's configuration hides is not called missing", async () => {
    const { context } = installerFor(await startRegistry({ packages: [library('app', '1.0.0')] }));
    context.env.npm_config_before = '2019-01-01';
    await assert.rejects(npm.open('app', context), { code: 'unavailable', message: /app exists/ });
    const hidden = await npm.install({ specs: ['app@1'] }, context, undefined);
    assert.deepEqual([hidden.status, /^app(?:@1)? exists/.test(hidden.reason)], ['unsupported', true]);
    await assert.rejects(npm.open('app@2', context), { code: 'no-target' });
  });
});

test('optional packages are left out only where every npm agrees', () => {
  const optional = (more) => ({ optional: true, ...more });
  const foreign = (more) => optional({ os: ['!linux'], ...more });
  const needs = (name) => ({ dependencies: { [name]: '1' } });
  const cases = [
    [{ a: foreign(), b: optional({ cpu: ['x64'], libc: ['musl'] }) }, ['b']],
    [{ a: optional({ libc: ['glibc'] }), b: optional({ os: 'any' }) }, ['b']],
    [{ a: foreign(needs('c')), b: optional(), c: optional() }, ['b']],
    [{ a: foreign(needs('c')), b: optional(needs('c')), c: optional() }, ['b', 'c']],
    [{ a: foreign(needs('c')), b: foreign(needs('c')), c: optional() }, undefined],
    [{ a: optional(needs('c')), c: foreign() }, undefined],
    [{ a: foreign(needs('b')), b: optional() }, undefined],
    [{ a: optional({ engines: { node: '<8' } }) }, undefined],
    [{ a: optional({ engines: { npm: '>=7' } }) }, undefined],
  ];
  const context = { env: process.env, platform: { os: 'linux', cpu: 'x64', libc: 'musl' } };
  for (const [entries, expected] of cases) {
    const packages = Object.fromEntries(
      Object.entries(entries).map(([name, entry]) => [`node_modules/${name}`, entry]),
    );
    const found = packagesToInstall(
      lockedPackages({ packages }),
      { optionalDependencies: { a: '1', b: '1' } },
      context,
    );
    assert.deepEqual(
      found?.map(({ name }) => name),
      expected,
      JSON.stringify(entries),
    );
  }
});

const contextWith = (env = {}) => ({ cwd: folder(), env: { XDG_CACHE_HOME: folder(), ...env } });
const add = (store, key, bytes = 0) => store.write(key, async () => ({ data: key, bytes }));

test('there is no store where it cannot be written or trusted', () => {
  const open = contextWith();
  mkdirSync(storeFolder(open), { recursive: true });
  chmodSync(storeFolder(open), 0o777);
  const cwd = folder();
  const refused = [
    open,
    contextWith({ XDG_CACHE_HOME: join(folder({ file: '' }), 'file') }),
    contextWith({ XDG_CACHE_HOME: 'relative' }),
    contextWith({ PLUGPROOF_STORE_MB: '0' }),
    { cwd, env: { XDG_CACHE_HOME: join(cwd, '.cache') } },
  ];
  for (const context of refused) assert.equal(openStore(context), undefined, JSON.stringify(context));
  assert.ok(openStore({ cwd, env: { HOME: cwd } }));
});

test('an entry is whole or absent', async () => {
  const context = contextWith();
  const [one, other] = [openStore(context), openStore(context)];
  const [first, second] = await Promise.all([add(one, 'a'), add(other, 'a')]);
  assert.deepEqual([first.data, second, other.read('a')], ['a', undefined, first]);
  assert.equal(await one.write('b', () => Promise.reject(new Error('full'))), undefined);
  assert.equal(readdirSync(storeFolder(context)).length, 1);
  const path = join(first.folder, 'data');
  writeFileSync(path, readFileSync(path, 'utf8').replace('"a"', '"b"'));
  assert.equal(one.read('a'), undefined);
  rmSync(storeFolder(context), { recursive: true });
  assert.equal(await add(one, 'c'), undefined);
});

test('past its bound, the store loses what was used least recently', async () => {
  const context = contextWith({ PLUGPROOF_STORE_MB: '1' });
  const store = openStore(context);
  const keys = ['used again', 'old', 'new', 'too large'];
  for (const [age, key] of keys.entries())
    utimesSync((await add(store, key, key === 'too large' ? 2e6 : 4e5)).folder, age, age);
  for (const name of ['tmp-killed', 'tmp-live']) mkdirSync(join(storeFolder(context), name));
  utimesSync(join(storeFolder(context), 'tmp-killed'), 0, 0);
  store.read('used again');
  store.trim();
  assert.deepEqual(
    keys.filter((key) => store.read(key)),
    ['used again', 'new'],
  );
  assert.deepEqual(
    readdirSync(storeFolder(context)).filter((name) => name.startsWith('tmp')),
    ['tmp-live'],
  );
});
