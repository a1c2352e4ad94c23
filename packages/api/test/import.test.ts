import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { HOST_IDS } from '@plugproof/core';
import { loadTargets } from '@plugproof/engine/internal';
import { applyEdits } from '@plugproof/metadata-sync';
import { planClient, planEdits } from '@plugproof/metadata-sync/internal';
import { DATA, folder, needsData, REPOSITORY, writeFiles } from '@plugproof/testkit';
import { needsHosts, realHosts } from '@plugproof/testkit/hosts';
import { installedTargets } from '../../engine/src/resolve/installed.ts';
import { importServer } from '../src/import.ts';
import { loadConfig } from '../src/settings/config.ts';

const ENTRY = {
  name: 'com.example/notes',
  packages: [
    {
      registryType: 'npm',
      identifier: 'notes-mcp',
      version: '1.2.3',
      transport: { type: 'stdio' },
      environmentVariables: [
        { name: 'NOTES_KEY', isSecret: true, isRequired: true },
        { name: 'MODE', default: 'fast' },
      ],
    },
  ],
};
const project = (files) => {
  const cwd = folder({ 'server.json': ENTRY, ...files });
  return { cwd, env: { HOME: join(cwd, 'home') }, source: 'server.json', tools: ['add,search'], apply: true };
};
const contents = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true }).map((name) => {
      const stats = statSync(join(root, name));
      return [name, [stats.mode, stats.isFile() && readFileSync(join(root, name), 'utf8')]];
    }),
  );

test('without --apply nothing is written, and --tools is required', async () => {
  const options = { ...project(), apply: false };
  const before = contents(options.cwd);
  const { server } = await importServer({
    ...options,
    tools: ['notes=add', 'com.example/notes=search,add'],
    clients: ['cursor'],
  });
  assert.deepEqual(server.allowedTools, ['add', 'search']);
  for (const tools of [undefined, [''], ['other=add']])
    await assert.rejects(importServer({ ...options, tools }), { code: 'usage' });
  assert.deepEqual(contents(options.cwd), before);
});

test("an entry is taken from a reply of the registry's API", async () => {
  const options = project({
    'server.json': { servers: [{ server: { ...ENTRY, name: 'com.example/other' } }, { server: ENTRY }] },
  });
  await assert.rejects(importServer(options), { code: 'usage' });
  assert.equal((await importServer({ ...options, tools: ['notes=add'] })).name, 'notes');
});

test('what is applied for every host is read back without a problem', async () => {
  const options = project({ 'plugproof.config.json': '', '.mcp.json': '\n' });
  const { server, written } = await importServer({ ...options, clients: HOST_IDS });
  assert.deepEqual((await loadConfig({}, options)).value, { formatVersion: 1, servers: { notes: server } });
  const { targets } = await loadTargets(written.slice(1), {}, options);
  const read = await Promise.all(targets.map((target) => target.read()));
  assert.deepEqual(
    read.map(({ hosts, problems, servers: [{ launch }] }) => [hosts, problems, launch.args, launch.env.NOTES_KEY]),
    HOST_IDS.map((host) => [
      [host],
      [],
      ['-y', 'notes-mcp@1.2.3'],
      host === 'claude-desktop' || host === 'cline' ? undefined : '<env:NOTES_KEY>',
    ]),
  );
});

test('an apply keeps comments, line ends and the mode, and never takes a name twice', async () => {
  const options = project({ 'plugproof.config.json': '\ufeff{\r\n    // mine\r\n    "timeout": 5\r\n}\r\n' });
  const file = join(options.cwd, 'plugproof.config.json');
  chmodSync(file, 0o640);
  await importServer(options);
  assert.match(
    readFileSync(file, 'utf8'),
    /^\ufeff\{\r\n {4}\/\/ mine\r\n {4}"timeout": 5,\r\n {4}"servers": \{\r\n {8}"notes"/,
  );
  assert.equal(statSync(file).mode & 0o777, 0o640);
  await assert.rejects(importServer(options), { code: 'refused', message: /already has a server called "notes"/ });
  assert.deepEqual((await importServer({ ...options, clients: ['cursor'] })).written, ['.cursor/mcp.json']);
});

test("a host's file that is broken, or has the name, leaves every file as it was", async () => {
  for (const content of ['{', '[]', { mcpServers: [] }, { mcpServers: { notes: {} } }]) {
    const options = project({ '.cursor/mcp.json': content });
    const before = contents(options.cwd);
    await assert.rejects(importServer({ ...options, clients: ['codex', 'cursor'] }), { code: 'refused' });
    assert.deepEqual(contents(options.cwd), before);
  }
});

test('a fault at any write of an apply leaves every file as it was', async () => {
  const options = project({ 'plugproof.config.json': '{}', 'home/.codex/config.toml': '# mine\n', '.mcp.json': '{}' });
  const server = { command: 'notes' };
  const clients = await Promise.all(HOST_IDS.map((host) => planClient(host, 'notes', server, options, options)));
  const edits = await planEdits('notes', server, clients, { config: 'plugproof.config.json' }, options);
  const before = contents(options.cwd);
  // Ten files are staged and replaced, and the three that exist are backed up.
  const WRITES = 23;
  const applyFailingAt = (fault) => {
    let count = 0;
    applyEdits(edits, { cwd: options.cwd, beforeWrite: () => assert.notEqual(count++, fault) });
  };
  for (let fault = 0; fault < WRITES; fault++) {
    assert.throws(() => applyFailingAt(fault), { code: 'not-written' });
    assert.deepEqual(contents(options.cwd), before);
  }
  applyFailingAt(WRITES);
  assert.notDeepEqual(contents(options.cwd), before);
});

test('a write that the system refuses is audited, and undoes the others', async () => {
  const options = project({ '.cursor': 'a file where a folder should be' });
  const [before, audit] = [contents(options.cwd), join(folder(), 'audit.jsonl')];
  await assert.rejects(importServer({ ...options, clients: ['cursor'], audit }), { code: 'not-written' });
  assert.deepEqual(contents(options.cwd), before);
  assert.match(readFileSync(audit, 'utf8'), /"type":"write".*"outcome":"failed"/);
});

test('the real Codex and Claude Code list what was applied', needsHosts, async () => {
  const hosts = realHosts();
  const remote = {
    name: 'com.example/web',
    remotes: [
      {
        type: 'streamable-http',
        url: 'http://localhost:9/mcp',
        headers: [{ name: 'Authorization', value: 'Bearer {token}', isSecret: true, isRequired: true }],
      },
    ],
  };
  const uvx = { ...ENTRY, packages: [{ ...ENTRY.packages[0], registryType: 'pypi' }] };
  writeFiles(hosts.project, { 'local.json': uvx, 'remote.json': remote });
  const options = {
    cwd: hosts.project,
    env: { HOME: hosts.home },
    tools: ['add'],
    apply: true,
    clients: ['codex', 'claude-code'],
  };
  await importServer({ ...options, source: 'local.json' });
  await importServer({ ...options, source: 'remote.json', scope: 'user' });

  const [notes, web] = JSON.parse((await hosts.codex(['mcp', 'list', '--json'])).stdout);
  assert.deepEqual(
    [notes.name, notes.transport.args, notes.transport.env, notes.transport.env_vars],
    ['notes', ['notes-mcp==1.2.3'], { MODE: 'fast' }, ['NOTES_KEY']],
  );
  assert.deepEqual([web.name, web.transport.bearer_token_env_var], ['web', 'WEB_TOKEN']);
  const { stdout } = await hosts.claude(['mcp', 'list'], { NOTES_KEY: 'x', WEB_TOKEN: 'x' });
  assert.match(stdout, /^notes: uvx notes-mcp==1\.2\.3/m);
  assert.match(stdout, /^web: http:\/\/localhost:9\/mcp \(HTTP\)/m);
});

test('tools are discovered from the live server, which is contacted only when allowed', async (t) => {
  const child = spawn(process.execPath, [join(REPOSITORY, 'packages/testkit/servers/faulty-http.mjs')]);
  t.after(() => child.kill());
  const [url] = /http:\S+/.exec(await once(child.stdout, 'data'));
  const entry = { name: 'com.example/web', remotes: [{ type: 'streamable-http', url }] };
  const options = { ...project({ 'server.json': entry }), tools: undefined, apply: false, discoverTools: true };
  await assert.rejects(importServer(options), { code: 'refused', hint: /--allow-host/ });
  const allowed = { ...options, allowHosts: [new URL(url).host] };
  assert.deepEqual(
    (await importServer(allowed)).tools.map(({ name }) => name),
    ['echo', 'reset'],
  );
  await assert.rejects(importServer({ ...allowed, tools: ['ecoh'], apply: true }), { code: 'refused', hint: /echo/ });
  assert.deepEqual(readdirSync(options.cwd), ['server.json']);
});

const UNPINNED = /version: the package must be pinned/;
const NOTHING = /neither a package nor a remote/;
/** The real files of which no package or remote imports without `--set`. */
const REFUSED = {
  'RiskThinking+cdt-express-mcp': /mcpb bundle/,
  'domdomegg+airtable-mcp-server': UNPINNED,
  'domdomegg+airtable-mcp-server@2025-07-09': UNPINNED,
  'dynatrace-oss+dynatrace-mcp': /DT_ENVIRONMENT/,
  'dynatrace-oss+dynatrace-mcp@2025-09-29': /DT_ENVIRONMENT/,
  'github+github-mcp-server@2025-09-29': UNPINNED,
  'gleanwork+remote-mcp-server': /baseUrl: .*\nserver-name: /,
  'grafana+mcp-grafana@2025-09-29': UNPINNED,
  'grafana+mcp-grafana@2025-10-17': UNPINNED,
  'joelverhagen+Knapcode.SampleMcpServer': /not a package name/,
  'microsoft+mcp-dotnet-samples': UNPINNED,
  'neo4j-contrib+mcp-neo4j': /NEO4J_URI/,
  'neo4j-contrib+mcp-neo4j+mcp-neo4j-memory': /NEO4J_URI/,
  'redis+mcp-redis': UNPINNED,
  'txn2+mcp-trino': /mcpb bundle/,
  'registry-examples/invalid/bad-name-pattern': NOTHING,
  'registry-examples/invalid/description-too-long': NOTHING,
  'registry-examples/invalid/missing-name': /no "name"/,
  'registry-examples/invalid/package-version-latest': UNPINNED,
  'registry-examples/valid/minimal': NOTHING,
};

test('every real server.json imports, or is refused for its reason', needsData, async () => {
  const cwd = join(DATA, 'server-json');
  for (const source of readdirSync(cwd, { recursive: true }).filter((name) => name.endsWith('.json'))) {
    const results = await Promise.allSettled(
      ['package', 'remote'].map((registrySource) => importServer({ cwd, source, tools: ['a'], registrySource })),
    );
    const refusals = results.flatMap(({ reason }) => reason ?? []);
    for (const { code, message } of refusals) assert.equal(code, 'refused', message);
    const expected = REFUSED[source.replace('.json', '')];
    assert.equal(refusals.length === 2, expected !== undefined, source);
    if (expected) assert.match(refusals.map(({ message }) => message).join('\n'), expected);
  }
});

test("installed targets are the hosts' files and the current version of each plugin", async () => {
  const HOME = folder({
    '.claude.json': {},
    '.cursor/mcp.json': {},
    '.gemini/extensions/a/gemini-extension.json': {},
    'codex/config.toml': '',
    ...Object.fromEntries(
      ['b/1.9.0', 'b/1.10.0', 'b/1.10.0-rc.1', 'c/2.0.0', 'c/local'].map((path) => [
        `codex/plugins/cache/m/${path}/f`,
        '',
      ]),
    ),
    '.claude/plugins/cache/m/d/1.0.0/f': '',
    '.claude/plugins/cache/m/d/2.0.0/f': '',
  });
  writeFiles(HOME, {
    '.claude/plugins/installed_plugins.json': {
      plugins: { 'd@m': [{ installPath: join(HOME, '.claude/plugins/cache/m/d/1.0.0') }] },
    },
  });
  const found = await installedTargets({ env: { HOME, CODEX_HOME: join(HOME, 'codex') } });
  assert.deepEqual(found.map((path) => relative(HOME, path)).sort(), [
    '.claude.json',
    '.claude/plugins/cache/m/d/1.0.0',
    '.cursor/mcp.json',
    '.gemini/extensions/a',
    'codex/config.toml',
    'codex/plugins/cache/m/b/1.10.0',
    'codex/plugins/cache/m/c/local',
  ]);
  assert.deepEqual(await installedTargets({ env: {} }), []);
});
