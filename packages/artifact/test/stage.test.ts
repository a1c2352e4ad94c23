import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { describe, test } from 'node:test';
import { folder, needs, symlink, writeFiles } from '@plugproof/testkit';
import { npmEnv, startRegistry, tarballOf } from '@plugproof/testkit/registry';
import {
  lookUpAdvisories,
  memorySnapshot,
  openSource,
  parseLauncher,
  stageCopy,
  stageInPlace,
  stageLauncher,
  stagePackage,
} from '../src/index.ts';
import { parseTarget } from '../src/internal.ts';
import { env, repository } from './support.ts';

const marks = folder();
const marking = (name) =>
  Object.fromEntries(
    ['preinstall', 'postinstall', 'prepare', 'prepack'].map((script) => [script, `touch ${marks}/${name}`]),
  );
const library = (name, version, more = {}) => ({
  'package.json': { name, version, ...more },
  'index.js': `module.exports = '${name} ${version}'`,
});
const server = (more, needed = 'dep') => ({
  'package.json': { name: '@acme/notes', version: '1.0.0', bin: { 'notes-mcp': 'cli.js' }, ...more },
  'cli.js': `#!/usr/bin/env node\nconsole.log(require('${needed}'))`,
});
const outside = folder(library('outside', '1.0.0', { bin: 'index.js', scripts: marking('outside') }));
const advisory = {
  id: 7,
  title: 'Leaks',
  severity: 'high',
  vulnerable_versions: '<1.1.0',
  url: 'https://example.com/GHSA-aaaa-bbbb-cccc',
};
const registry = await startRegistry({
  advisories: { dep: [advisory], tool: [advisory] },
  packages: [
    library('dep', '1.0.0'),
    library('dep', '1.1.0', { scripts: marking('dep') }),
    library('tool', '1.0.0'),
    library('via-path', '1.0.0', { dependencies: { outside: `file:${outside}` } }),
    library('via-workspace', '1.0.0', { dependencies: { dep: 'workspace:*' } }),
    server({ dependencies: { dep: '1.0.0' } }),
  ],
});

function contextFor(more = {}) {
  const events = [];
  const audit = { record: (type, { what, outcome }) => events.push(`${type} ${what} ${outcome}`) };
  const TMPDIR = folder();
  return {
    cwd: folder(),
    env: { ...registry.env, TMPDIR, ...more },
    audit,
    events,
    leftovers: () => readdirSync(TMPDIR),
  };
}
const treeOf = async (files) => (await openSource(folder(files), contextFor())).tree;
async function stageFolder(root, context) {
  return stagePackage({ files: await (await openSource(root, context)).packed(''), folder: root }, context);
}
const outputOf = (...command) => execFileSync(process.execPath, command, { encoding: 'utf8' }).trim();

describe('npm', { ...needs('npm', 'git'), concurrency: 2 }, () => {
  test('a package is installed as its users get it, and none of its code runs', async () => {
    const context = contextFor({
      npm_config_ignore_scripts: 'false',
      npm_config_umask: '077',
      npm_config_bin_links: 'false',
    });
    const root = folder({
      ...server({ dependencies: { dep: '^1.0.0' }, devDependencies: { tool: '1' }, scripts: marking('own') }),
      'package-lock.json': { lockfileVersion: 3, packages: { 'node_modules/dep': { version: '1.0.0' } } },
      '.npmrc': `registry=${registry.url}elsewhere/`,
    });
    const { staged } = await stageFolder(root, { ...context, cwd: root });
    assert.equal(outputOf(staged.binLink()), 'dep 1.1.0');
    assert.deepEqual([staged.binLink('other'), existsSync(join(staged.mounts[0], 'tool'))], [undefined, false]);
    assert.deepEqual([staged.skippedScripts, readdirSync(marks)], [['@acme/notes', 'dep'], []]);
    assert.deepEqual(context.events, ['fetch metadata ok', 'fetch dependencies ok']);
    const again = (await stagePackage({ tarball: staged.tarball }, contextFor())).staged;
    assert.equal(await again.digest(), await staged.digest());
    await staged.close();
    assert.deepEqual(context.leftovers(), []);
  });

  test('npm:NAME is fetched, and anything else that npm would take is refused', async () => {
    const context = contextFor();
    const source = await openSource('npm:dep@~1.0', context);
    assert.match(Buffer.from(source.tree.read('index.js')).toString(), /dep 1\.0\.0/);
    await source.close();
    await assert.rejects(openSource('npm:dep@9', context), { code: 'no-target', message: /no such version/ });
    for (const spec of [
      '',
      'a/b',
      './a',
      'a.tgz',
      'a@file:b',
      'a@..',
      'a@b/c',
      '--version',
      'a@npm:b',
      `a@${registry.url}`,
    ]) {
      await assert.rejects(openSource(`npm:${spec}`, context), { code: 'usage' }, spec);
    }
    assert.deepEqual([context.events, context.leftovers()], [['fetch package ok', 'fetch package failed'], []]);
  });

  test("a package's own fault is told from what cannot be installed here", async () => {
    const remote = repository(library('remote', '1.0.0', { scripts: marking('git') }));
    await registry.publish(library('via-git', '1.0.0', { dependencies: { remote: `git+file://${remote}` } }));
    await registry.publish(library('via-url', '1.0.0', { dependencies: { tool: `${registry.url}by-url.tgz` } }));
    const file = join(folder({ 'a.tgz': await tarballOf(library('a', '1.0.0')) }), 'a.tgz');
    const cases = [
      [{ a: `file:${file}` }, 'broken', /outside the package/],
      [{ dep: '9' }, 'broken', /dep@9/, ['dep@9']],
      [{ absent: '1' }, 'broken', /does not have absent@1/, ['absent@1']],
      [{ 'via-workspace': '1' }, 'broken', /workspace:/],
      [{ 'via-path': '1' }, 'broken', /outside the package/],
      [{ 'via-git': '1' }, 'unsupported', /from git/],
      [{ 'via-url': '1' }, 'unsupported', /from a URL/],
      [{ remote: `git+file://${remote}` }, 'unsupported', /takes remote from git/],
    ];
    for (const [dependencies, status, reason, specs] of cases) {
      const context = contextFor();
      const result = await stageFolder(folder(server({ dependencies })), context);
      assert.deepEqual([result.status, context.leftovers()], [status, []], JSON.stringify(result));
      assert.match(result.reason, reason);
      assert.deepEqual(result.specs, specs);
    }
    assert.deepEqual([readdirSync(marks), statSync(join(outside, 'index.js')).mode & 0o111], [[], 0]);
    assert.ok(!registry.requests.includes('GET /by-url.tgz'));
    const gone = await startRegistry();
    await gone.close();
    const result = await stageFolder(folder(server({ dependencies: { dep: '1' } })), contextFor(npmEnv(gone.url)));
    assert.deepEqual([result.status, /ECONNREFUSED/.test(result.reason)], ['unsupported', true]);
  });

  test('a shrinkwrap gives the versions, but not where they come from', async () => {
    const resolved = `${registry.url}elsewhere/pinned.tgz`;
    const { integrity } = await registry.publish(library('pinned', '1.0.0'));
    await registry.publish(library('pinned', '1.1.0'));
    const files = server({ name: 'wrapped', dependencies: { pinned: '^1.0.0' } }, 'pinned');
    const packages = { '': files['package.json'], 'node_modules/pinned': { version: '1.0.0', resolved, integrity } };
    await registry.publish({ ...files, 'npm-shrinkwrap.json': { lockfileVersion: 3, packages } });
    const result = await stageLauncher(parseLauncher('npx', ['wrapped']), contextFor());
    assert.equal(result.reason ?? outputOf(result.staged.binLink()), 'pinned 1.0.0');
  });

  test('unpublished members of the workspace are installed too', async () => {
    const under = (dir, files) =>
      Object.fromEntries(Object.entries(files).map(([path, file]) => [`${dir}/${path}`, file]));
    const layouts = [
      [{ 'pnpm-workspace.yaml': 'packages: ["*"]' }, 'workspace:^'],
      [{ 'package.json': { workspaces: ['*'] } }, '^2.0.0'],
    ];
    for (const [top, core] of layouts) {
      const root = folder({
        ...top,
        ...under('a', server({ dependencies: { core } }, 'core')),
        ...under('b', library('core', '2.0.0')),
      });
      assert.equal(outputOf((await stageFolder(join(root, 'a'), contextFor())).staged.binLink()), 'core 2.0.0');
    }
  });

  test('optional native packages are chosen for the platform that is asked for', async () => {
    const builds = {
      'native-mac': { os: ['darwin'], cpu: ['arm64'] },
      'native-glibc': { os: ['linux'], cpu: ['s390x'], libc: ['glibc'] },
      'native-musl': { os: ['linux'], cpu: ['s390x'], libc: ['musl'] },
    };
    for (const [name, fields] of Object.entries(builds)) await registry.publish(library(name, '1.0.0', fields));
    const optionalDependencies = Object.fromEntries(Object.keys(builds).map((name) => [name, '1']));
    await registry.publish(library('native', '1.0.0', { optionalDependencies }));
    const installed = async (platform) => {
      const { staged } = await parseTarget('npm:native').ecosystem.install(
        { specs: ['native'] },
        contextFor(),
        platform,
      );
      return readdirSync(staged.mounts[0]).filter((name) => name.startsWith('native-'));
    };
    assert.deepEqual(await installed({ os: 'darwin', cpu: 'arm64' }), ['native-mac']);
    assert.deepEqual(await installed({ os: 'linux', cpu: 's390x', libc: 'musl' }), ['native-musl']);
  });

  test('a very dense tarball, which npm is made to read in small steps, is installed whole', async () => {
    const big = Buffer.alloc(33 * 2 ** 20 + 5, 'Some words, again and again.');
    const { staged } = await stagePackage(
      { files: memorySnapshot({ 'package.json': '{"name":"a","version":"1.0.0"}', big }) },
      contextFor(),
    );
    assert.ok(readFileSync(join(staged.root, 'big')).equals(big));
    await staged.close();
  });

  test('a launcher gets its package from the registry', async () => {
    const stage = (spec) => stageLauncher(parseLauncher('npx', ['-y', spec]), contextFor());
    assert.equal(outputOf((await stage('@acme/notes')).staged.binLink()), 'dep 1.0.0');
    assert.equal((await stage('<package>/server')).status, 'unsupported');
    assert.equal((await stageLauncher({ tool: 'uvx' }, contextFor())).status, 'unsupported');
  });

  test("a plugin's lockfile is installed from the user's registry, whatever it and its .npmrc say", async () => {
    const other = await startRegistry();
    const plugin = (entry) => ({
      ...server({ dependencies: { dep: 'latest' }, scripts: marking('plugin') }),
      '.npmrc': `registry=${other.url}\nignore-scripts=false`,
      'package-lock.json': { lockfileVersion: 3, packages: { '': {}, 'node_modules/dep': entry } },
    });
    const stage = async (entry) =>
      (await stageCopy(await treeOf(plugin(entry)), { installDependencies: true }, contextFor())).staged;
    const staged = await stage({ version: '1.0.0', resolved: `${other.url}dep.tgz` });
    assert.equal(outputOf(join(staged.root, 'cli.js')), 'dep 1.0.0');
    assert.match(readFileSync(join(staged.root, 'package-lock.json'), 'utf8'), /dep\.tgz/);
    assert.match(readFileSync(join(staged.root, 'package.json'), 'utf8'), /latest/);
    assert.deepEqual([other.requests, readdirSync(marks)], [[], []]);
    assert.match((await stage({ link: true, resolved: outside })).failedInstall.reason, /outside the package/);
  });

  test('advisories are for production dependencies, and a refused look-up is no pass', async () => {
    const files = server({ dependencies: { dep: '1.0.0' }, devDependencies: { tool: '1' } });
    const found = [
      { name: 'dep', version: '1.0.0', severity: 'high', id: 'GHSA-aaaa-bbbb-cccc', title: 'Leaks', url: advisory.url },
    ];
    assert.deepEqual(await lookUpAdvisories(await treeOf(files), contextFor({ npm_config_omit: 'optional' })), found);
    const packages = { 'node_modules/dep': { version: '1.1.0' }, 'node_modules/tool': { version: '1.0.0', dev: true } };
    const locked = await treeOf({ ...files, 'package-lock.json': { packages } });
    assert.deepEqual(await lookUpAdvisories(locked, contextFor()), []);
    assert.deepEqual(registry.asked.at(-1), { '@acme/notes': ['1.0.0'], dep: ['1.1.0'] });
    const context = contextFor({ ...(await startRegistry({ advisories: 403 })).env, npm_config_offline: 'true' });
    await assert.rejects(lookUpAdvisories(locked, context), { code: 'unavailable', message: /403/ });
    assert.deepEqual(context.events, ['fetch advisories failed']);
  });

  test('an abort during an install leaves nothing', async () => {
    const controller = new AbortController();
    const context = {
      ...contextFor(),
      signal: controller.signal,
      audit: { record: () => controller.abort() },
    };
    const tarball = join(folder({ 'a.tgz': await tarballOf(server({ dependencies: { dep: '1' } })) }), 'a.tgz');
    await assert.rejects(stagePackage({ tarball }, context), { code: 'aborted' });
    assert.deepEqual(context.leftovers(), []);
  });
});

test('a copy is readable by anyone, lies under a space and keeps only links that stay inside', async () => {
  const files = {
    'bin/run': { content: 'x', executable: true },
    'd/a': 'a',
    in: { linkTarget: 'd' },
    out: { linkTarget: '../x' },
  };
  const umask = process.umask(0o077);
  const { staged } = await stageCopy(memorySnapshot(files), {}, contextFor()).finally(() => process.umask(umask));
  assert.match(staged.root, / /);
  assert.deepEqual(readdirSync(staged.root), ['bin', 'd', 'in']);
  assert.deepEqual(
    ['..', '.', 'bin/run', 'in/a'].map((path) => statSync(join(staged.root, path)).mode & 0o777),
    [0o755, 0o755, 0o755, 0o644],
  );
  const digestWith = async (more) =>
    (await stageCopy(memorySnapshot({ ...files, ...more }), {}, contextFor())).staged.digest();
  assert.equal(await digestWith({}), await staged.digest());
  for (const change of [{ 'd/a': 'b' }, { 'bin/run': 'x' }, { in: { linkTarget: 'bin' } }, { empty: '' }]) {
    assert.notEqual(await digestWith(change), await staged.digest());
  }
});

test('a plugin that ships its modules needs no install', async () => {
  const manifest = '{"dependencies":{"dep":"1"},"devDependencies":{"tool":"1"}}';
  const files = memorySnapshot({
    'package.json': manifest,
    'package-lock.json': '{}',
    'node_modules/dep/index.js': '',
  });
  const context = contextFor();
  const { staged } = await stageCopy(files, { installDependencies: true }, context);
  assert.deepEqual([readdirSync(join(staged.root, 'node_modules')), context.events], [['dep'], []]);
});

test('a temporary folder that cannot be written is named, with a way out', async () => {
  const staging = stageCopy(memorySnapshot(), {}, contextFor({ TMPDIR: join(folder(), 'absent') }));
  await assert.rejects(staging, { code: 'not-written', message: /absent: no such file/, hint: /TMPDIR/ });
});

test('what a killed run left is swept, and what a live one holds is not', async () => {
  const controller = new AbortController();
  const context = contextFor();
  const live = dirname((await stageCopy(memorySnapshot(), {}, { ...context, signal: controller.signal })).staged.root);
  mkdirSync(
    join(dirname(live), basename(live).replace(`-${process.pid}-`, `-${spawnSync(process.execPath, ['-v']).pid}-`)),
  );
  await (await stageCopy(memorySnapshot(), {}, context)).staged.close();
  assert.deepEqual(context.leftovers(), [basename(live)]);
  controller.abort();
  assert.deepEqual(context.leftovers(), []);
});

const workspace = () => {
  const root = folder({
    'pnpm-workspace.yaml': 'packages: [packages/*]',
    '.env': 'TOKEN=1',
    'node_modules/.pnpm/dep/node_modules/dep/index.js': '',
    'packages/a/package.json': { name: 'a', dependencies: { b: 'workspace:*', dep: '1', outside: '1' } },
    'packages/a/dist/index.js': '',
    'packages/a/dist/away.js': symlink(join(outside, 'index.js')),
    'packages/a/node_modules/b': symlink('../../b'),
    'packages/a/node_modules/dep': symlink('../../../node_modules/.pnpm/dep/node_modules/dep'),
    'packages/a/node_modules/outside': symlink(outside),
    'packages/b/package.json': { name: 'b' },
    'packages/unused/package.json': { name: 'unused' },
  });
  return writeFiles(root, {
    'node_modules/.bin/dep': `#!/bin/sh\nNODE_PATH=${root}/node_modules`,
    'node_modules/.modules.yaml': root,
  });
};
const inPlace = async (cwd, args = [], exclude = []) =>
  (await stageInPlace({ cwd, command: 'node', args, exclude }, { cwd, env })).staged;

test('in place, the mounts are the package, its modules and its linked siblings', async () => {
  const root = workspace();
  const mountsOf = ({ mounts }) =>
    mounts
      .filter((path) => !root.startsWith(dirname(path)) || dirname(path) === root)
      .map((path) => relative(root, path))
      .sort();
  const expected = ['node_modules', 'packages/a', 'packages/b'];
  const near = await inPlace(join(root, 'packages/a'), ['dist/away.js']);
  assert.deepEqual(mountsOf(near), expected);
  assert.ok(!near.mounts.some((path) => path.startsWith(outside)));
  const far = await inPlace(folder(), [join(root, 'packages/a/dist/index.js'), '--home', env.HOME]);
  assert.deepEqual(mountsOf(far), expected);
  assert.ok(far.mounts.includes(far.root) && !far.mounts.includes(env.HOME) && !far.mounts.includes(root));
  for (const cwd of ['/', env.HOME, dirname(env.HOME)]) await assert.rejects(inPlace(cwd), { code: 'usage' });
});

test('in place, the digest follows the code and not its path or our own output', async () => {
  const digestWith = async (files) =>
    (await inPlace(join(writeFiles(workspace(), files), 'packages/a'), [], ['out.txt'])).digest();
  const plain = await digestWith({});
  const output = {
    '.git/HEAD': 'x',
    'out.txt': 'x',
    'plan.json': '',
    'old.json': { formatVersion: 1 },
    'a.jsonl': '{"session":"a","seq":1}',
  };
  assert.equal(
    await digestWith(
      Object.fromEntries(
        Object.entries(output).map(([name, file]) => [`packages/a/${name.replace('.git', 'dist/.git')}`, file]),
      ),
    ),
    plain,
  );
  for (const path of [
    'packages/a/dist/index.js',
    'packages/a/data.json',
    'packages/b/new.js',
    'node_modules/.pnpm/dep/node_modules/dep/index.js',
  ]) {
    assert.notEqual(await digestWith({ [path]: '1' }), plain, path);
  }
});
