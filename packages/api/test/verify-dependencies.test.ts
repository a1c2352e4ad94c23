import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { folder, plugproof } from '@plugproof/testkit';
import { needsPython, pythonProject, pythonServer, startIndex, wheelOf } from '@plugproof/testkit/python';
import { startRegistry } from '@plugproof/testkit/registry';
import { gate, keygen, verify } from '../src/index.ts';

/** Gates the target with a new key, and gives the options that verify its evidence. */
async function signed(cwd, env, target, more = {}) {
  const out = folder();
  await keygen({ cwd: out, out: 'release' });
  const evidence = join(out, 'evidence.json');
  const report = await gate({
    cwd,
    env,
    targets: [target],
    sign: join(out, 'release.key'),
    evidence,
    call: ['none'],
    ...more,
  });
  assert.equal(report.verdict, 'pass', JSON.stringify([report.findings, report.notChecked]));
  return { cwd, env, evidence, key: join(out, 'release.pub'), targets: [target] };
}
const brief = ({ verdict, dependencies }) => [verdict, ...dependencies.map(({ status, code }) => code ?? status)];
const changes = ({ dependencies }) => dependencies.map(({ added, removed, moved }) => ({ added, removed, moved }));

const SERVER = `#!/usr/bin/env node
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  let request;
  try { request = JSON.parse(line); } catch { return; }
  const { id, method } = request ?? {};
  const info = { protocolVersion: '2025-06-18', capabilities: {}, serverInfo: { name: 'notes', version: '1.0.0' } };
  const result = { initialize: info, ping: {} }[method];
  const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});
`;
const release = (name, version, more) => ({ 'package.json': { name, version, ...more } });

describe('verify and the dependencies of today', { concurrency: 2 }, () => {
  test('npm: looked up only when it may be, and never from a cache', async (t) => {
    const notes = {
      ...release('notes', '1.0.0', { bin: 'main.js', keywords: ['mcp'], dependencies: { lib: '^1.0.0' } }),
      'main.js': SERVER,
    };
    const packages = [
      release('lib', '1.0.0', { dependencies: { old: '1.0.0' } }),
      release('old', '1.0.0'),
      release('new', '1.0.0'),
    ];
    const registry = await startRegistry({ packages });
    t.after(() => registry.close().catch(() => {}));
    const cwd = folder({
      ...Object.fromEntries(Object.entries(notes).map(([path, content]) => [`packages/notes/${path}`, content])),
      'package.json': { private: true, workspaces: ['packages/*'] },
    });
    const pack = join(folder(), 'notes.tgz');
    const options = await signed(cwd, registry.env, '.', { pack });

    const asked = registry.requests.length;
    assert.deepEqual(brief(await verify(options)), ['pass', 'offline']);
    assert.equal(registry.requests.length, asked);
    assert.deepEqual(brief(await verify({ ...options, requireDependencies: true })), ['pass', 'same']);

    await registry.publish(release('lib', '1.1.0', { dependencies: { new: '1.0.0' } }));
    const later = await verify({ ...options, targets: [pack], requireDependencies: true });
    assert.deepEqual([later.verdict, later.checks.at(-1).code], ['fail', 'other-dependencies']);
    assert.deepEqual(changes(later), [
      {
        added: [{ name: 'new', today: ['1.0.0'] }],
        removed: [{ name: 'old', tested: ['1.0.0'] }],
        moved: [{ name: 'lib', tested: ['1.0.0'], today: ['1.1.0'] }],
      },
    ]);
    await registry.publish(notes, { tarball: readFileSync(pack) });
    const { evidence, key, env } = options;
    const { code, stdout } = await plugproof(['verify', evidence, '--key', key, '--target', 'npm:notes'], { cwd, env });
    assert.equal(code, 0);
    assert.match(stdout, /moved +lib 1\.0\.0 → 1\.1\.0\n\nVERIFIED: ready · today's dependencies differ/);

    await registry.close();
    const down = { ...options, env: { ...env, npm_config_fetch_retries: '0' }, requireDependencies: true };
    assert.deepEqual(brief(await verify(down)), ['incomplete', 'not-resolved']);
  });

  test('a gate that installed nothing gives nothing to compare with', async () => {
    const cwd = folder({ '.mcp.json': { mcpServers: { notes: { command: 'npx', args: ['notes@1.0.0'] } } } });
    const options = await signed(cwd, process.env, '.mcp.json', { run: false });
    assert.deepEqual(brief(await verify({ ...options, requireDependencies: true })), ['incomplete', 'not-recorded']);
  });

  test("Python: a project, its wheel, and a plugin's launchers", needsPython(), async (t) => {
    const lib = (version) => wheelOf({ name: 'lib', version, files: { 'lib.py': '' } });
    const tides = (version) =>
      wheelOf({ name: 'tides', version, scripts: { tides: 'tides:main' }, files: { 'tides.py': pythonServer() } });
    const index = await startIndex([lib('1.0.0'), tides('1.0.0')]);
    t.after(() => index.close());
    const mcpServers = {
      fetched: { command: 'uvx', args: ['tides'] },
      script: { command: 'uv', args: ['run', '${CLAUDE_PLUGIN_ROOT}/server.py'] },
    };
    const plugin = folder({
      '.claude-plugin/plugin.json': { name: 'demo' },
      '.mcp.json': { mcpServers },
      'server.py': `# /// script\n# dependencies = ["lib"]\n# ///\n${pythonServer()}\nmain()\n`,
    });
    const project = folder({
      ...pythonProject('notes', { requires: ['lib'] }),
      'src/notes/__init__.py': pythonServer(),
    });
    const pack = join(folder(), 'notes-1.0.0-py3-none-any.whl');
    const [ofPlugin, ofProject] = await Promise.all([
      signed(plugin, index.env, '.'),
      signed(project, index.env, '.', { pack }),
    ]);
    assert.deepEqual(brief(await verify({ ...ofProject, online: true })), ['pass', 'same']);

    for (const wheel of [lib('1.1.0'), tides('1.1.0')]) index.publish(wheel);
    const moved = (name) => ({ added: [], removed: [], moved: [{ name, tested: ['1.0.0'], today: ['1.1.0'] }] });
    assert.deepEqual(changes(await verify({ ...ofProject, targets: [pack], online: true })), [moved('lib')]);
    assert.deepEqual(changes(await verify({ ...ofPlugin, online: true })), [moved('tides'), moved('lib')]);
  });

  test('Python: what only a build reveals is not called removed', needsPython(), async (t) => {
    const index = await startIndex([wheelOf({ name: 'lib', files: { 'lib.py': '' } })]);
    t.after(() => index.close());
    const files = pythonProject('notes', { requires: ['lib'] });
    const pyproject = files['pyproject.toml'].replace(/^dependencies = .*$/m, 'dynamic = ["dependencies"]');
    const cwd = folder({ ...files, 'pyproject.toml': pyproject, 'src/notes/__init__.py': pythonServer() });
    assert.deepEqual(brief(await verify({ ...(await signed(cwd, index.env, '.')), online: true })), [
      'pass',
      'needs-build',
    ]);
  });
});
