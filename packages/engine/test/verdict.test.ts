import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { check, diff, gate, report as merge, render } from '@plugproof/api';
import { folder, writeFiles } from '@plugproof/testkit';
import { faultsOf, needsLinux, npmServer, serverFiles } from '@plugproof/testkit/packages';

const lastLine = async (report) => (await render(report, 'text')).trimEnd().split('\n').at(-1);
const codesOf = (report) => report.notChecked.filter(({ required }) => required).map(({ code }) => code);
const manifest = { '.claude-plugin/plugin.json': { name: 'demo', version: '1.0.0', description: 'A demo.' } };
const remote = { type: 'streamable-http', url: 'https://demo.invalid/mcp' };
const serverJson = (packages) => ({
  $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
  ...{ name: 'org.example/demo', description: 'A demo', version: '1.0.0', remotes: [remote] },
  packages: packages.map((entry) => ({ transport: { type: 'stdio' }, ...entry })),
});

describe('the verdict', { ...needsLinux, concurrency: 3 }, () => {
  const dying = (config) =>
    npmServer({
      before: "import 'left-pad';",
      manifest: { devDependencies: { 'left-pad': '^1.0.0' } },
      files: { 'plugproof.config.json': config },
    });

  test('a failure is a finding of its own once its cause no longer counts as an error', async () => {
    const report = await gate({
      cwd: dying({ rules: { 'packaging/undeclared-import': 'warning', 'protocol/*': 'off' } }),
    });
    assert.deepEqual(faultsOf(report), ['error protocol/start-failed', 'warning packaging/undeclared-import']);
    assert.match(await lastLine(report), /^FAIL .*0 of 1 server probed, 1 failed$/);
  });

  test('a waiver of the failure itself passes, and the report says that nothing was probed', async () => {
    const waivers = ['packaging/undeclared-import', 'protocol/start-failed'].map((rule) => ({ rule, reason: 'known' }));
    const report = await gate({ cwd: dying({ waivers }) });
    assert.deepEqual(
      [report.findings.filter(({ severity }) => severity !== 'note'), report.targets[0].servers[0].failureWaived],
      [[], true],
    );
    assert.match(await lastLine(report), /^PASS .*2 waived · 0 of 1 server probed, 1 failed$/);
  });

  test('a server that its host rejects is incomplete when that error is set aside; one that is switched off is not', async () => {
    const plugin = (entry) => ({ '.codex-plugin/plugin.json': { name: 'demo', mcpServers: { demo: entry } } });
    const entry = { command: 'node', args: ['gone.mjs'], cwd: '.' };
    const config = { 'plugproof.config.json': { rules: { 'manifest/*': 'off' } } };
    const [counted, setAside, off] = await Promise.all(
      [plugin(entry), { ...plugin(entry), ...config }, plugin({ ...entry, enabled: false })].map((files) =>
        gate({ cwd: folder(files) }),
      ),
    );
    assert.deepEqual([counted.verdict, codesOf(counted)], ['fail', []]);
    assert.deepEqual([setAside.verdict, codesOf(setAside)], ['incomplete', ['server-rejected']]);
    assert.equal(off.verdict, 'pass');
  });

  test('a file of servers that cannot be parsed is incomplete when that error is set aside', async () => {
    const cwd = folder({ ...manifest, '.mcp.json': '{ "mcpServers": {' });
    const [counted, setAside] = await Promise.all([gate({ cwd }), gate({ cwd, only: ['protocol'] })]);
    assert.deepEqual(
      [counted.verdict, codesOf(counted), setAside.verdict, codesOf(setAside)],
      ['fail', [], 'incomplete', ['unread-file']],
    );
  });

  test('neither a diff nor a merge of shards passes a server that never ran', async () => {
    const plugin = {
      '.codex-plugin/plugin.json': {
        name: 'demo',
        mcpServers: { demo: { command: 'node', args: ['gone.mjs'], cwd: '.' } },
      },
    };
    const cwd = folder(plugin);
    assert.equal((await diff({ cwd, old: '.', new: '.' })).verdict, 'incomplete');
    writeFiles(cwd, {
      '1.json': await check({ cwd, shard: { index: 1, count: 2 } }),
      '2.json': await gate({ cwd, shard: { index: 2, count: 2 } }),
    });
    await assert.rejects(merge({ cwd, files: ['1.json', '2.json'] }), /shards of different commands/);
  });

  test('a remote stands in for no package, of a registry entry or of Python', async () => {
    const image = { registryType: 'oci', identifier: 'images.example.com/demo:1.0.0' };
    const python = {
      'pyproject.toml':
        '[project]\nname = "demo"\nversion = "1.0.0"\ndependencies = ["mcp>=1,<2"]\n[project.scripts]\ndemo = "demo:main"\n',
      ...manifest,
      '.mcp.json': { mcpServers: { demo: { type: 'http', url: remote.url } } },
    };
    for (const files of [{ 'server.json': serverJson([image]) }, python]) {
      // With no uv to be found, the Python package is not installed.
      const report = await gate({ cwd: folder(files), env: { PATH: '' } });
      assert.deepEqual([report.verdict, codesOf(report)], ['incomplete', ['server-not-started']]);
      assert.match(await lastLine(report), /0 of 1 server probed/);
    }
  });

  test('a bin, its server.json with a remote, and its bundle are one entry', async () => {
    const server = {
      type: 'node',
      entry_point: 'server.mjs',
      mcp_config: { command: 'node', args: ['${__dirname}/server.mjs'] },
    };
    const files = {
      'server.json': serverJson([{ registryType: 'npm', identifier: 'demo-mcp', version: '1.0.0' }]),
      'manifest.json': {
        manifest_version: '0.3',
        name: 'Demo',
        version: '1.0.0',
        description: 'A demo',
        author: { name: 'A' },
        server,
      },
    };
    const report = await gate({ cwd: npmServer({ manifest: { mcpName: 'org.example/demo' }, files }) });
    assert.deepEqual(
      report.targets[0].servers.map(({ name, outcome }) => `${name} ${outcome}`),
      ['demo-mcp probed'],
    );
    assert.match(await lastLine(report), /^PASS .*1 of 1 server probed$/);
    assert.ok(report.notChecked.some(({ reason }) => reason.includes('--allow-host demo.invalid')));
  });

  test('hooks that could not be run make a gate incomplete under any --only, and are only listed where nothing is run', async () => {
    const withHook = (hook) => folder({ ...manifest, 'hooks/hooks.json': { hooks: { Stop: [{ hooks: [hook] }] } } });
    const cwd = withHook({ type: 'command', command: 'true' });
    const report = await gate({ cwd, only: ['manifest'], sandbox: 'none' });
    assert.deepEqual([report.verdict, codesOf(report)], ['incomplete', ['hooks-not-run']]);
    assert.match(await lastLine(report), /0 of 1 hook ran$/);
    for (const other of [
      check({ cwd }),
      gate({ cwd, run: false }),
      gate({ cwd: withHook({ type: 'prompt', prompt: 'Done?' }) }),
    ]) {
      const { verdict, notChecked } = await other;
      assert.deepEqual([verdict, notChecked.filter(({ what }) => /^1 (prompt )?hook$/.test(what)).length], ['pass', 1]);
    }
  });

  test('a rule whose facts are missing is listed', async () => {
    const { notChecked } = await check({ cwd: folder(manifest) });
    assert.deepEqual(
      notChecked.map(({ code, what, reason }) => `${code} ${what}: ${reason}`),
      [
        'missing-facts metadata/tag-mismatch: there is no git repository',
        'missing-facts metadata/version-not-bumped: it needs --since',
      ],
    );
  });

  test('outside a repository, an ignore file cannot hide a command from check, and a build is only named', async () => {
    const cwd = folder({ ...manifest, '.gitignore': 'dist\n', 'dist/a.js': '' });
    const unscanned = async () => {
      const { verdict, notChecked } = await check({ cwd });
      return [verdict, ...notChecked.filter(({ code }) => code === 'unscanned-files').map(({ what }) => what)];
    };
    assert.deepEqual(await unscanned(), ['pass', 'dist']);
    writeFiles(join(cwd, 'commands'), { '.gitignore': '*\n', 'go.md': 'Go.' });
    assert.deepEqual(await unscanned(), ['incomplete', 'commands/.gitignore', 'commands/go.md', 'dist']);
  });

  test("a secret whose value is an everyday word leaves the report's structure alone", async () => {
    const env = { ...process.env, A: 'name', B: 'description', C: 'channels' };
    const report = await gate({
      cwd: folder(serverFiles()),
      command: ['node', 'server.mjs'],
      env,
      serverEnv: ['A', 'B', 'C'],
    });
    assert.deepEqual([report.verdict, report.targets[0].servers[0].tools[0].name], ['pass', 'echo']);
  });

  test('an object where npm wants text is no crash', async () => {
    const odd = { toString: 1 };
    const cwd = npmServer({
      manifest: {
        mcpName: 'a/b',
        bin: { demo: 'main.mjs' },
        name: odd,
        version: odd,
        workspaces: ['x'],
        packageManager: odd,
      },
    });
    assert.equal((await gate({ cwd })).verdict, 'fail');
  });

  test("a plugin's server that lies in a bundle is not passed unseen", async () => {
    for (const mcpServers of ['./a.mcpb', 'https://demo.invalid/a.mcpb']) {
      const report = await gate({
        cwd: folder({ '.claude-plugin/plugin.json': { name: 'demo', mcpServers }, 'a.mcpb': '' }),
      });
      assert.deepEqual([report.verdict, codesOf(report)], ['incomplete', ['server-not-started']]);
    }
  });

  test('a server with no manifest does not pass for the sake of its CLAUDE.md', async () => {
    const report = await gate({ cwd: folder({ 'CLAUDE.md': '# Notes\n', 'main.go': 'package main\n' }) });
    assert.deepEqual([report.verdict, codesOf(report)], ['incomplete', ['server-not-started']]);
  });

  test('values arrive as typed, whatever they look like', async () => {
    const text = '<data> <project> <package> <home> <env:HOME> ${env:HOME}';
    const before = 'process.env.MCP_INSTRUCTIONS = JSON.stringify([process.env.T, process.argv.at(-1)]);';
    const report = await gate({
      cwd: folder(serverFiles({ before })),
      command: ['node', 'server.mjs'],
      serverEnv: [`T=${text}`],
      args: [text],
    });
    assert.deepEqual(JSON.parse(report.targets[0].servers[0].instructions), [text, text]);
  });
});
