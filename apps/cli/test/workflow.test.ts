import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { check, init, keygen, verify } from '@plugproof/api';
import { executable, folder, needs, REPOSITORY, writeFiles } from '@plugproof/testkit';
import { needsLinux, serverFiles } from '@plugproof/testkit/packages';
import { needsPython, repackedWheels, startIndex, wheelOf } from '@plugproof/testkit/python';
import { startRegistry } from '@plugproof/testkit/registry';
import { parse } from 'yaml';
import { read, runWorkflow } from './runner.ts';

const action = 'acme/plugproof@v1';
const under = (dir, files) => Object.fromEntries(Object.entries(files).map(([path, file]) => [dir + path, file]));
const manifest = (more) => ({
  name: 'notes',
  version: '1.0.0',
  license: 'MIT',
  keywords: ['mcp'],
  bin: 'dist/server.mjs',
  files: ['dist'],
  ...more,
});
const BUILD = { scripts: { build: 'cp -r src dist' } };
const PLUGIN = {
  '.claude-plugin/plugin.json': { name: 'notes', version: '1.0.0', description: 'N', author: { name: 'A' } },
};
const PYPROJECT = `[project]
name = "notes-py"
version = "1.0.0"
dependencies = []
[project.scripts]
notes-py = "notes_py:main"
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
`;

test('init finds the package manager, and builds only what needs it', async () => {
  const one = (files, more) => ({ 'package.json': manifest({ ...BUILD, ...more }), ...files });
  const many = (files) => ({
    'package.json': { private: true, workspaces: ['p/*'] },
    'p/a/package.json': manifest(BUILD),
    ...files,
  });
  const python = PYPROJECT.replace('[]', '["mcp"]');
  for (const [files, expected] of [
    [one({ 'package-lock.json': {} }), 'npm ci; npm run build'],
    [one({}, { scripts: { prepack: 'tsc' } }), 'npm install --no-package-lock; npm run prepack'],
    [
      one({ 'pnpm-lock.yaml': "lockfileVersion: '6.0'\n" }),
      'npm install --global pnpm@8; pnpm install --frozen-lockfile; pnpm run build',
    ],
    [
      one({ 'package-lock.json': {} }, { packageManager: 'pnpm@9.1.0' }),
      'npm install --global pnpm@9; pnpm install --no-lockfile; pnpm run build',
    ],
    [
      many({ 'yarn.lock': '# yarn lockfile v1\n' }),
      'npm install --global --force yarn@1; yarn install --frozen-lockfile; npm run build --workspaces --if-present',
    ],
    [
      one({ 'yarn.lock': '\n__metadata:\n' }),
      'npm install --global --force corepack; yarn install --immutable; yarn run build',
    ],
    [
      many({ 'package.json': { workspaces: ['p/*'], scripts: { build: 'npm run build -w other' } } }),
      'npm install --no-package-lock; npm run build; npm run build in p/a',
    ],
    [many({ 'bun.lock': '' }), "oven-sh/setup-bun; bun install --frozen-lockfile; bun run --filter '*' build"],
    [
      many({ 'py/pyproject.toml': python, 'py/uv.lock': '' }),
      'astral-sh/setup-uv; npm install --no-package-lock; npm run build --workspaces --if-present; uv sync --frozen in py',
    ],
    [{ ...PLUGIN, 'package.json': { private: true, ...BUILD } }, ''],
  ]) {
    const cwd = folder(files);
    await init({ cwd, ci: true, action });
    const { steps } = parse(read(cwd, '.github/workflows/plugproof.yml')).jobs.gate;
    const own = steps.filter(({ uses = '' }) => !/^actions\/|plugproof/.test(uses));
    const shown = own.map((step) =>
      [step.run ?? step.uses.split('@')[0], step['working-directory'] ?? []].flat().join(' in '),
    );
    assert.equal(shown.join('; '), expected);
  }
});

test('a copy of plugproof in the repository is not gated with it, and code scanning gets the permissions it needs', async () => {
  const files = {
    ...under('notes/', PLUGIN),
    'tools/pp/broken/.claude-plugin/plugin.json': '{',
    'tools/pp/a/package.json': manifest(BUILD),
  };
  const cwd = folder(files);
  await init({ cwd, ci: true, action: './tools/pp' });
  assert.deepEqual(
    (await check({ cwd })).targets.map(({ path }) => path),
    ['notes'],
  );
  const text = read(cwd, '.github/workflows/plugproof.yml');
  assert.doesNotMatch(text, /npm |actions\/[\w-]+@v4/);
  assert.equal(parse(text).jobs.gate.permissions.actions, 'read');
  const { todo } = await init({
    cwd: folder({ ...files, 'plugproof.config.json': {} }),
    ci: true,
    action: './tools/pp',
  });
  assert.match(todo.join(), /add "\.\/tools\/pp" to "ignore"/);
});

test('init --release names a library that it will not publish, and takes a stale version from the tag', async () => {
  const cwd = folder({
    'package.json': manifest({ workspaces: ['p/*'], dependencies: { lib: '*', zod: '^4' } }),
    'p/lib/package.json': { name: 'lib', version: '1.0.0' },
    '.releaserc': '',
  });
  const { todo } = await init({ cwd, release: true, action });
  assert.match(todo.join(), /publish what they need: lib\./);
  assert.match(read(cwd, '.github/workflows/plugproof-release.yml'), /as-version: /);
});

/** A committed and tagged repository with both workflows, and the means to release it. `gh` only notes its arguments. */
async function repository(files, tag, base) {
  const [cwd, tools] = [folder({ '.gitignore': 'dist\nnode_modules\n', ...files }), folder()];
  writeFiles(tools, { 'bin/gh': executable(`#!/bin/sh\necho "$*" >>${tools}/gh.log\n`) });
  const env = {
    ...base,
    PATH: join(tools, 'bin') + delimiter + base.PATH,
    npm_config_prefix: tools,
    npm_config_audit: 'false',
  };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@a.test', ...args], { cwd, env });
  await init({ cwd, release: true, action });
  await keygen({ cwd: tools, out: 'release' });
  for (const args of [
    ['init', '-qb', 'main'],
    ['add', '.'],
    ['commit', '-qm', 'a'],
    ['tag', tag],
  ])
    git(...args);
  const github = { event_name: 'push', ref_type: 'tag', ref_name: tag, token: 't', repository: 'acme/notes' };
  const run = (more) => runWorkflow('plugproof-release.yml', cwd, { github, env, ...more });
  async function release() {
    const done = await run({
      secrets: { PLUGPROOF_SIGNING_KEY: read(tools, 'release.key'), NPM_TOKEN: 't', PYPI_TOKEN: 't' },
    });
    assert.ok(done.passed, done.log);
    assert.match(read(tools, 'gh.log'), /release upload .* evidence\.sigstore\.json packages\//);
    return done;
  }
  /** Whether the release's evidence vouches for these bytes. */
  async function vouches({ artifact }, name, bytes) {
    const options = { evidence: join(artifact, 'evidence.sigstore.json'), key: join(tools, 'release.pub') };
    return (await verify({ cwd: folder({ [name]: bytes }), ...options, targets: [name] })).verdict === 'pass';
  }
  return { cwd, env, run, release, vouches };
}

const onRunner = { ...needs('bash', 'git', 'bwrap'), ...needsLinux };

test(
  'npm: a tag publishes the tested tarball under its version, and a pull request needs a new one',
  onRunner,
  async (t) => {
    const registry = await startRegistry();
    t.after(registry.close);
    const files = {
      'package.json': manifest({ ...BUILD, version: '0.0.0-development' }),
      'package-lock.json': { name: 'notes', lockfileVersion: 3, packages: { '': { name: 'notes' } } },
      ...under('src/', serverFiles()),
    };
    const { cwd, env, run, release, vouches } = await repository(files, 'v1.1.0-rc.1', registry.env);
    assert.match((await run({})).log, /^::error::Add the secret PLUGPROOF_SIGNING_KEY/);
    const done = await release();
    assert.match((await run({ only: 'publish', artifact: done.artifact })).log, /rc\.1 is published already/);
    assert.deepEqual(
      registry.uploads.map(({ tags }) => tags),
      [{ next: '1.1.0-rc.1' }],
    );
    assert.ok(await vouches(done, 'notes.tgz', registry.uploads[0].tarball));

    writeFiles(cwd, { 'src/new.mjs': '', 'package.json': manifest(BUILD) });
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@a.test', 'commit', '-qam', 'b'], { cwd, env });
    const github = { event_name: 'pull_request', event: { pull_request: { base: { sha: 'HEAD' } } } };
    const { passed, log } = await runWorkflow('plugproof.yml', cwd, { github, env, only: 'version' });
    assert.equal(passed, false);
    assert.match(log, /^::error .*version-not-bumped/m);
  },
);

// Its gate and its publishing are those of npm.
test('pnpm: a member of a workspace is built', onRunner, async (t) => {
  const real = join(REPOSITORY, 'node_modules/pnpm/bin/pnpm.cjs');
  const pnpm = {
    'package.json': { name: 'pnpm', version: '10.0.0', bin: 'a.js' },
    'a.js': `#!/usr/bin/env node\nrequire(${JSON.stringify(real)});`,
  };
  const registry = await startRegistry({ packages: [pnpm] });
  t.after(registry.close);
  const files = {
    'package.json': { private: true },
    'pnpm-workspace.yaml': 'packages: [p/*]\n',
    'pnpm-lock.yaml':
      "lockfileVersion: '9.0'\n\nsettings:\n  autoInstallPeers: true\n  excludeLinksFromLockfile: false\n\nimporters:\n\n  .: {}\n\n  p/new: {}\n",
    'p/new/package.json': manifest({ ...BUILD, name: 'new' }),
    'p/new/src/server.mjs': '',
  };
  const cwd = folder(files);
  await init({ cwd, ci: true, action });
  const prefix = folder();
  const env = { ...registry.env, PATH: join(prefix, 'bin') + delimiter + registry.env.PATH, npm_config_prefix: prefix };
  const { passed, log } = await runWorkflow('plugproof.yml', cwd, { github: {}, env, only: 'gate', shellOnly: true });
  assert.ok(passed, log);
  assert.deepEqual(readdirSync(join(cwd, 'p/new/dist')), ['server.mjs']);
});

const PYTHON_SERVER = `import json, sys

def main():
    for line in sys.stdin:
        request = json.loads(line)
        if "id" not in request:
            continue
        info = {"name": "notes", "version": "1.0.0"}
        results = {"initialize": {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": info}, "ping": {}}
        known = request.get("method") in results
        answer = {"result": results[request["method"]]} if known else {"error": {"code": -32601, "message": "No such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
`;

test('uv: a tag publishes the tested wheel', { ...onRunner, ...needsPython() }, async (t) => {
  const index = await startIndex([
    ...repackedWheels().filter((path) => !/\/mcp-/.test(path)),
    wheelOf({ name: 'mcp' }),
  ]);
  const uploads = [];
  const receiver = createServer(async (request, response) => {
    const form = await new Response(await buffer(request), { headers: request.headers }).formData();
    uploads.push(Buffer.from(await form.get('content').arrayBuffer()));
    response.end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  t.after(() => [index.close(), receiver.close()]);
  const env = {
    ...index.env,
    UV_PUBLISH_URL: `http://127.0.0.1:${receiver.address().port}/`,
    UV_PYTHON_DOWNLOADS: 'never',
  };
  const files = {
    'pyproject.toml': PYPROJECT.replace('[]', '["mcp>=1,<2"]'),
    'src/notes_py/__init__.py': PYTHON_SERVER,
  };
  const { run, release, vouches } = await repository(files, 'v1.0.0', env);
  const done = await release();
  const [name] = readdirSync(join(done.artifact, 'packages'));
  assert.deepEqual(uploads, [readFileSync(join(done.artifact, 'packages', name))]);
  assert.ok(await vouches(done, name, uploads[0]));
  index.publish(join(done.artifact, 'packages', name));
  assert.match((await run({ only: 'publish', artifact: done.artifact })).log, /notes_py 1\.0\.0 is published already/);
});
