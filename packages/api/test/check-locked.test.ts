import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, lockedPackage, lockOf } from '@plugproof/testkit';
import { check, gate } from '../src/index.ts';

const LOCK = { 'plugproof.lock': lockOf({ notes: lockedPackage('npm', 'notes-mcp') }) };
const serve = (more = {}, ...args) => ({ command: 'plugproof', args: ['serve', 'notes', ...args], ...more });
const faults = ({ findings }) => findings.filter(({ severity }) => severity !== 'note');
const brief = (report) => faults(report).map(({ severity, rule, server }) => `${severity} ${rule} ${server}`);

test("what approve writes raises no alarm in any host's dialect, and gate does not start it", async () => {
  const cwd = folder(LOCK);
  const args = ['/opt/my tools/plugproof/dist/plugproof.cjs', 'serve', 'notes', '--lock', join(cwd, 'plugproof.lock')];
  const state = { XDG_STATE_HOME: '/home/alice/state', XDG_CACHE_HOME: '/home/alice/cache' };
  const servers = (API_TOKEN, more) => ({
    notes: { command: process.execPath, args, env: { ...state, API_TOKEN }, ...more },
  });
  const shared = {
    '.cursor/mcp.json': { mcpServers: servers('${env:API_TOKEN}') },
    '.gemini/settings.json': { mcpServers: servers('${API_TOKEN}') },
    '.codex/config.toml': `[mcp_servers.notes]\ncommand = "${process.execPath}"\nargs = ${JSON.stringify(args)}\nenv_vars = ["API_TOKEN"]\n`,
  };
  const claude = { mcpServers: servers('${API_TOKEN}', { type: 'stdio' }) };
  const copilot = { mcpServers: servers('${API_TOKEN}', { type: 'local', tools: ['*'] }) };
  const vscode = { servers: servers('${env:API_TOKEN}', { type: 'stdio' }) };
  const project = folder({ ...shared, '.mcp.json': claude, '.github/mcp.json': copilot, '.vscode/mcp.json': vscode });
  const HOME = folder({
    ...shared,
    '.claude.json': claude,
    '.copilot/mcp-config.json': copilot,
    '.codeium/windsurf/mcp_config.json': { mcpServers: servers('${env:API_TOKEN}') },
    '.cline/data/settings/cline_mcp_settings.json': { mcpServers: servers(undefined) },
  });
  for (const locked of [false, true]) {
    for (const options of [{ targets: [project] }, { installed: true }]) {
      const report = await check({ cwd, env: { HOME }, locked, ...options });
      assert.deepEqual([report.verdict, brief(report)], ['pass', []]);
      assert.ok(report.targets.flatMap(({ servers }) => servers).length >= 3);
    }
  }
  const { verdict, notChecked, targets } = await gate({ cwd, targets: [join(project, '.mcp.json')] });
  assert.deepEqual([verdict, targets[0].servers[0].outcome], ['incomplete', 'not-started']);
  assert.match(notChecked.find(({ required }) => required).reason, /served from a lock/);
});

test('each entry that is not served from the lock fails once, with its cause', async () => {
  const passing = {
    plain: serve(),
    relative: serve({}, '--lock=./plugproof.lock'),
    variable: serve({}, '--lock', '${workspaceFolder}/plugproof.lock'),
    launcher: { command: 'npx', args: ['-y', 'plugproof@1.0.0', 'serve', 'notes'], cwd: '${workspaceFolder}' },
    memory: serve({ env: { NODE_OPTIONS: '--max-old-space-size=512', PATH: '/usr/local/bin:/usr/bin:${env:PATH}' } }),
    secrets: serve({ envFile: '${workspaceFolder}/secrets.txt' }),
  };
  const failing = {
    npm: [
      { command: 'npx', args: ['-y', '@acme/a@1.0.0'] },
      /approve npm:@acme\/a@1\.0\.0 --name npm --scope project --client vscode$/,
    ],
    'my python': [{ command: 'uvx', args: ['a==1.0'] }, /approve pypi:a@1\.0 --name my-python /],
    remote: [{ type: 'http', url: 'https://example.com/mcp?team=a' }, /approve https:\/\/example\.com\/mcp --name/],
    alike: [{ command: 'node', args: ['-r', 'x', '/opt/plugproof.cjs', 'serve', 'notes'] }, /is not served from/],
    other: [serve({}, '--lock', '/opt/plugproof.lock'), /another lock/],
    moved: [serve({ cwd: '/opt' }), /another lock/],
    unknown: [serve({}, '--lock', '${env:UNSET}/plugproof.lock'), /whichever/],
    missing: [{ command: 'plugproof', args: ['serve', 'constructor'] }, /does not have/],
    preload: [serve({ env: { NODE_OPTIONS: '--require /opt/x.js' } }), /NODE_OPTIONS/],
    path: [serve({ env: { PATH: '${workspaceFolder}/bin:/usr/bin' } }), /PATH/],
    state: [serve({ env: { XDG_STATE_HOME: '${workspaceFolder}/state' } }), /XDG_STATE_HOME/],
    file: [serve({ envFile: 'loader.txt' }), /LD_PRELOAD/],
    folder: [{ ...passing.launcher, args: [...passing.launcher.args, '--lock=../plugproof.lock'], cwd: 'sub' }, /cwd/],
  };
  const entries = Object.entries(failing).map(([name, [entry]]) => [name, entry]);
  const cwd = folder({
    ...LOCK,
    '.vscode/mcp.json': { servers: { ...passing, ...Object.fromEntries(entries) } },
    'secrets.txt': 'API_TOKEN=a\n',
    'loader.txt': 'A=b\nexport LD_PRELOAD="/opt/x.so"\n',
  });
  const report = await check({ cwd, env: {}, locked: true, targets: ['.vscode/mcp.json'] });
  assert.deepEqual(brief(report).sort(), entries.map(([name]) => `error security/not-locked ${name}`).sort());
  for (const { server, message, fix } of faults(report)) assert.match(`${message} ${fix}`, failing[server][1]);
  assert.equal(report.targets[0].trust.score, 100);
});

test("--installed covers plugins and each project of Claude Code, and a user's entry needs an absolute lock", async () => {
  const cwd = folder({
    ...LOCK,
    '.cursor/mcp.json': { mcpServers: { anywhere: serve(), bare: { command: 'npx', args: ['a@1.0.0'] } } },
    '.claude.json': { projects: { '/srv/a': { mcpServers: { local: { command: 'a', disabled: true } } } } },
    '.codex/config.toml': '[mcp_servers.off]\ncommand = "a"\nenabled = false\n',
    '.gemini/extensions/demo/gemini-extension.json': {
      name: 'demo',
      version: '1.0.0',
      mcpServers: { plugin: { command: 'a' } },
    },
  });
  const report = await check({ cwd, env: { HOME: cwd }, installed: true, locked: true });
  const fixOf = (name) => faults(report).find(({ server }) => server === name).fix;
  assert.match(fixOf('bare'), /approve --installed bare --client cursor$/);
  assert.match(fixOf('anywhere'), /approve notes --scope user --client cursor$/);
  const found = brief(report);
  assert.deepEqual(found.filter((line) => line.includes('not-locked')).sort(), [
    'error security/not-locked anywhere',
    'error security/not-locked bare',
    // Claude Code does not know the key, and starts it.
    'error security/not-locked local',
    'error security/not-locked plugin',
    'warning security/not-locked off',
  ]);
});

test('a waiver excuses one server, and is not called unused without --locked', async () => {
  const cwd = folder({
    ...LOCK,
    '.mcp.json': { mcpServers: { tracker: { type: 'http', url: 'https://example.com/mcp' } } },
    'plugproof.config.json': {
      waivers: [{ rule: 'security/not-locked', server: 'tracker', reason: 'It needs a login.' }],
    },
  });
  for (const locked of [true, false]) assert.deepEqual(brief(await check({ cwd, locked })), []);
});

test('a lock that is missing or broken, or nothing to hold to it, is an error', async () => {
  const host = { '.mcp.json': { mcpServers: {} } };
  const own = { 'package.json': { name: 'a', version: '1.0.0', keywords: ['mcp'], bin: 'a.js' }, 'a.js': '' };
  for (const [files, options, code] of [
    [host, {}, 'unreadable'],
    [{ ...host, 'plugproof.lock': '{' }, {}, 'malformed'],
    [{ ...LOCK, ...own }, {}, 'usage'],
    [{ ...LOCK, ...host }, { only: ['manifest'] }, 'usage'],
    [{ ...LOCK, ...host }, { locked: false, lock: 'plugproof.lock' }, 'usage'],
  ])
    await assert.rejects(check({ cwd: folder(files), locked: true, ...options }), { code });
});
