import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { basename, delimiter, join } from 'node:path';
import { after, describe, test } from 'node:test';
import { parseRequirement } from '@plugproof/core/internal';
import { executable, folder } from '@plugproof/testkit';
import { needsPython, pythonProject, sourceArchiveOf, startIndex, wheelOf } from '@plugproof/testkit/python';
import { fromPoetryRange } from '../src/ecosystems/pypi/declared.ts';
import { pypi } from '../src/ecosystems/pypi/index.ts';
import { requirementLines } from '../src/ecosystems/pypi/requirements.ts';
import { resolve } from '../src/ecosystems/pypi/resolve.ts';
import { builtInIndex } from '../src/ecosystems/pypi/simple-index.ts';
import { userSettings } from '../src/ecosystems/pypi/user-settings.ts';
import { installLocked } from '../src/ecosystems/pypi/venv.ts';
import { newestOf } from '../src/ecosystems/pypi/versions.ts';
import { openSource } from '../src/index.ts';

test('only a named requirement reaches uv, with the extras that are wanted', () => {
  for (const text of ['-e .', './x', 'a\n--index-url=x', 'a --hash=x', 'a; os_name=="x" --no-binary', 'a.whl', '${X}'])
    assert.equal(parseRequirement(text), undefined, text);
  const requires = [
    'A_b[X] (>=1, <2)',
    'me[b]; extra == "a"',
    "c; os_name == 'nt' and extra == 'b'",
    'd @ https://d.test/d.whl ; extra == "dev"',
  ];
  assert.deepEqual(requirementLines({ name: 'me', requires }), ['A_b[x]>=1,<2']);
  assert.equal(
    requirementLines({ name: 'me', requires, extras: ['a'] })[2],
    `c ; os_name == 'nt' and python_version >= "0"`,
  );
  assert.equal(requirementLines({ name: 'me', requires, extras: ['dev'] }).code, 'not-in-registry');
});

test("with no settings, the index is the one that the user's uv has built in", needsPython(), async () => {
  const index = await startIndex();
  const env = { ...index.env, UV_DEFAULT_INDEX: undefined, UV_NO_CONFIG: '1' };
  const found = new URL(await builtInIndex({ cwd: folder(), env }));
  assert.deepEqual([found.protocol, found.pathname], ['https:', '/simple']);
  await index.close();
});

test('the newest source archive is chosen as PEP 440 orders versions', () => {
  const versions = ['1.9', '1.10', '1.10.post1', '2.0rc1', '2.0.dev1', '0.9.3', 'nightly'];
  const expected = {
    '': '1.10.post1',
    '<1.10': '1.9',
    '~=0.9.1': '0.9.3',
    '==1.9.0': '1.9',
    '>1.11': '2.0rc1',
    '!=1.*,<1': '0.9.3',
    '>3': undefined,
  };
  for (const [specifier, version] of Object.entries(expected))
    assert.equal(newestOf(versions, [specifier]), version, specifier);
});

test("Poetry's ranges are read as its back end writes them", () => {
  const expected = {
    '^1.2.3': '>=1.2.3,<2',
    '^0.2.3': '>=0.2.3,<0.3',
    '^0.0': '>=0.0,<0.1',
    '~1.2.3': '>=1.2.3,<1.3',
    '~1': '>=1,<2',
    '~=1.2': '~=1.2',
    '1.2.*': '==1.2.*',
    '*': '',
  };
  for (const [range, specifier] of Object.entries(expected)) assert.equal(fromPoetryRange(range), specifier, range);
});

test("the user's uv.toml adds to the system's, and may name a proxy", () => {
  const HOME = folder({
    '.config/uv/uv.toml': 'extra-index-url = ["http://a.test/"]\nhttps-proxy = "http://p.test"\n',
    'system/uv/uv.toml': 'extra-index-url = ["http://b.test/"]\n',
  });
  const { config, env } = userSettings({ HOME, XDG_CONFIG_DIRS: join(HOME, 'system') }, HOME);
  assert.deepEqual(config, { 'extra-index-url': ['http://a.test/', 'http://b.test/'] });
  assert.equal(env.HTTPS_PROXY, 'http://p.test');
});

test("pip's settings count only where uv's name no index", () => {
  const HOME = folder({
    'pip.conf':
      '\uFEFF[global]\r\nindex_url = http://a.test/\r\nextra-index-url =\r\n  http://b.test/\r\n  http://c.test/\r\n',
  });
  const env = { HOME, PIP_CONFIG_FILE: join(HOME, 'pip.conf'), UV_NO_CONFIG: '1' };
  const { config } = userSettings(env, HOME);
  assert.deepEqual(
    [config['index-url'], config['extra-index-url']],
    ['http://a.test/', ['http://b.test/', 'http://c.test/']],
  );
  assert.deepEqual(userSettings({ ...env, UV_DEFAULT_INDEX: 'http://d.test/' }, HOME).config, {});
});

test('without uv, the reason says how to get it', async () => {
  const staging = await pypi.install({ specs: ['a'] }, { cwd: folder(), env: { PATH: '' } });
  assert.equal(staging.status, 'unsupported');
  assert.match(staging.reason, /uv, which is not on PATH.*install uv/);
});

describe('with uv', needsPython(), async () => {
  const marks = folder();
  const mark = (name) => `open(${JSON.stringify(join(marks, name))}, "w")`;
  const index = await startIndex([
    wheelOf({ name: 'hooked', files: { 'hooked.pth': `import os; ${mark('pth')}\n`, 'hooked.py': '' } }),
    wheelOf({ name: 'lib' }),
    wheelOf({ name: 'lib', version: '2.0.0' }),
    wheelOf({ name: 'future', metadata: ['Requires-Python: >=3.99'] }),
    wheelOf({ name: 'unbuilt', version: '0.9.0' }),
    sourceArchiveOf('unbuilt', pythonProject('unbuilt', { first: mark('archive') })),
  ]);
  const theirs = await startIndex([wheelOf({ name: 'lib', version: '3.0.0' })]);
  after(() => [index, theirs].map((each) => each.close()));

  const io = (env = {}, cwd = folder()) => ({ cwd, env: { ...index.env, ...env } });
  const releases = async ({ staged }) => (await pypi.releases(staged)).map(({ name, version }) => `${name} ${version}`);
  /** Installs, digests as `plan` does, and holds that no code ran and that only the user's index was asked. */
  async function install(input, context = io()) {
    const source = typeof input === 'string' && (await openSource(input, context));
    const staging = await pypi.install(source ? { source, dir: '' } : input, context);
    await staging.staged?.digest();
    after(() => staging.staged?.close());
    assert.deepEqual([readdirSync(marks), theirs.requests], [[], []]);
    return staging;
  }

  test('a .pth file does not run, even if the user compiles bytecode and has no cache', async () => {
    const XDG_CONFIG_HOME = folder({ 'uv/uv.toml': 'compile-bytecode = true\n[pip]\ncompile-bytecode = true\n' });
    const context = io({ XDG_CONFIG_HOME, UV_COMPILE_BYTECODE: '1', UV_NO_CACHE: '1' });
    assert.deepEqual(await releases(await install({ specs: ['hooked@1.0.0', 'lib<2'] }, context)), [
      'hooked 1.0.0',
      'lib 1.0.0',
    ]);
  });

  test('a folder, a name whose newest release has no wheel, and dynamic dependencies wait for a confined build', async () => {
    const files = pythonProject('tides', { first: mark('folder') });
    const dynamic = {
      ...files,
      'pyproject.toml': files['pyproject.toml'].replace('dependencies = []', 'dynamic = ["dependencies"]'),
    };
    const root = folder(dynamic);
    const run = { specs: [], local: { projectFrom: [root], extras: [], mounts: [root] } };
    for (const [input, name] of [
      [folder(files), 'tides'],
      [root, 'tides'],
      [run, 'tides'],
      [{ specs: ['unbuilt'] }, 'unbuilt'],
    ])
      assert.deepEqual((await install(input)).staged.skippedScripts, [name]);
  });

  test('a release is the one that users get, with or without a wheel', async () => {
    const expected = { unbuilt: 'unbuilt-1.0.0.tar.gz', 'unbuilt<1': 'unbuilt-0.9.0-py3-none-any.whl' };
    for (const [spec, file] of Object.entries(expected)) {
      const source = await openSource(`pypi:${spec}`, io());
      await source.close();
      assert.equal(basename(source.archive), file);
    }
  });

  test("a private index is reached with the user's login and proxy, and no error shows the login", async () => {
    const closed = await startIndex([wheelOf({ name: 'own' })], { login: 'me:s3%cret' });
    const proxied = [];
    const proxy = createServer(({ url, headers }, response) => {
      proxied.push(basename(url));
      get(url, { headers }, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    after(() => [closed.close(), proxy.close().closeAllConnections()]);
    const NETRC = join(folder({ netrc: 'machine 127.0.0.1\n  login me\n  password s3%cret\n' }), 'netrc');
    const withLogin = (password) => ({ UV_DEFAULT_INDEX: closed.url.replace('//', `//me:${password}@`) });
    const open = (env) => openSource('pypi:own@1.0.0', io({ XDG_CACHE_HOME: folder(), ...env }));
    const HTTP_PROXY = `http://127.0.0.1:${proxy.address().port}`;
    for (const env of [withLogin('s3%25cret'), { UV_DEFAULT_INDEX: closed.url, NETRC, HTTP_PROXY }]) {
      closed.requests.length = 0;
      await (await open(env)).close();
    }
    assert.equal(proxied.length, closed.requests.length);
    await assert.rejects(
      open(withLogin('wr0ng')),
      ({ code, message }) => code === 'unavailable' && /401/.test(message) && !/wr0ng/.test(message),
    );
  });

  test("the target's interpreter, index and lock addresses are not used", async () => {
    const cwd = folder({
      '.venv/bin/python': executable(`#!/bin/sh\ntouch ${marks}/venv\n`),
      '.venv/bin/python3': executable(`#!/bin/sh\ntouch ${marks}/venv\n`),
      '.venv/pyvenv.cfg': 'home = /usr/bin\n',
      '.python-version': './.venv/bin/python\n',
      'uv.toml': `[[index]]\nurl = "${theirs.url}"\n`,
      'uv.lock': `[[package]]\nname = "lib"\nversion = "1.0.0"\nsource = { registry = "${theirs.url}" }\n`,
      'pyproject.toml': `[project]\nname = "a"\ndependencies = ["lib"]\n[[tool.uv.index]]\nurl = "${theirs.url}"\n`,
    });
    const PATH = join(cwd, '.venv/bin') + delimiter + index.env.PATH;
    const context = io({ PATH, VIRTUAL_ENV: join(cwd, '.venv'), TMPDIR: cwd }, cwd);
    const input = { specs: [], local: { projectFrom: [cwd], extras: [], mounts: [cwd] } };
    assert.deepEqual(await releases(await install(input, context)), ['lib 1.0.0']);
    assert.equal((await install({ ...input, runtime: join(cwd, '.venv/bin/python') }, context)).status, 'unsupported');
    writeFileSync(join(cwd, 'pyproject.toml'), `[tool.uv.sources]\nlib = { url = "${theirs.url}" }\n`, { flag: 'a' });
    assert.equal((await install(input, context)).code, 'not-in-registry');
  });

  test('a URL that a local wheel requires is not fetched', async () => {
    const wheel = wheelOf({ name: 'a', requires: [`lib @ ${theirs.url}/../files/lib-3.0.0-py3-none-any.whl`] });
    assert.equal((await install(wheel)).code, 'not-in-registry');
  });

  test('what its users could not install is broken, and what this machine lacks is not', async () => {
    const expected = { absent: 'broken', 'lib==9': 'broken', future: 'unsupported', mcp: 'unsupported' };
    for (const [spec, status] of Object.entries(expected))
      assert.equal((await install({ specs: [spec] })).status, status, spec);
    await assert.rejects(openSource('pypi:absent', io()), { code: 'no-target' });
  });

  test('a resolution is JSON that installs again, and only with its digests', async () => {
    const locked = JSON.parse(JSON.stringify(await resolve({ requires: ['lib'], local: [] }, io())));
    assert.equal(await installLocked(join(folder(), 'env'), locked, [], io()), undefined);
    locked.packages[0].sha256 = ['0'.repeat(64)];
    assert.match((await installLocked(join(folder(), 'env'), locked, [], io())).reason, /Hash mismatch/);
  });

  test('a warm run downloads nothing, and a damaged store is not believed', async () => {
    const XDG_CACHE_HOME = folder();
    const downloads = async () => {
      const start = index.requests.length;
      const source = await openSource('pypi:lib@1.0.0', io({ XDG_CACHE_HOME }));
      assert.match(readFileSync(source.archive, 'latin1'), /Name: lib/);
      await source.close();
      await install({ specs: ['hooked'] }, io({ XDG_CACHE_HOME }));
      return index.requests.slice(start).filter((line) => line.startsWith('GET /files')).length;
    };
    assert.ok((await downloads()) > 0);
    assert.equal(await downloads(), 0);
    const store = join(XDG_CACHE_HOME, 'plugproof/store');
    for (const entry of readdirSync(store)) writeFileSync(join(store, entry, 'file'), 'other');
    assert.equal(await downloads(), 1);
  });
});
