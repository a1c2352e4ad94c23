import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import { memorySnapshot } from '@plugproof/artifact';
import { symlink } from '@plugproof/testkit';
import { targetsOf } from '@plugproof/testkit/rules';
import { createLocator } from '../src/index.ts';
import { CLAUDE, CODEX, skill } from './differential/parts.ts';

const found = async (files, options) =>
  (await targetsOf(files, options)).map(({ candidate }) => `${candidate.dir}: ${candidate.formats}`);
const only = async (files, options) => (await targetsOf(files, options))[0].target;
const faults = ({ problems }) =>
  problems.filter(({ effect }) => effect !== 'advice').map(({ effect, kind, hosts }) => `${effect} ${kind} ${hosts}`);
const server = { name: '@acme/notes', version: '1.0.0', bin: 'cli.js', keywords: ['mcp'] };

test('discovery finds every package, and none of their parts', async () => {
  const files = {
    [`plugins/a/${CODEX}`]: { name: 'a', skills: './more' },
    [`plugins/a/${CLAUDE}`]: { name: 'a' },
    'plugins/a/skills/one/SKILL.md': skill('one'),
    'plugins/a/more/two/SKILL.md': skill('two'),
    'plugins/a/.mcp.json': { mcpServers: {} },
    'plugins/a/.claude/skills/release/SKILL.md': skill('release'),
    [`plugins/test/${CODEX}`]: { name: 'test' },
    'skills/pdf/SKILL.md': skill('pdf'),
    'skills/pdf/assets/sample/SKILL.md': skill('sample'),
    '.gemini/skills/pdf/SKILL.md': symlink('../../../skills/pdf/SKILL.md'),
    'server/package.json': server,
    'tool/package.json': { name: 'tool', bin: 'cli.js' },
    'library/package.json': { name: 'library', keywords: ['mcp'] },
    [`test/fixtures/bad/${CODEX}`]: '{',
    [`node_modules/x/${CODEX}`]: { name: 'x' },
    [`templates/plugin/${CODEX}`]: { name: '{{name}}' },
  };
  assert.deepEqual(await found(files), [
    'plugins/a: codex,claude-code',
    'plugins/test: codex',
    'server: npm',
    'skills/pdf: skill',
  ]);
});

test("a marketplace's local entries are packages, with or without a manifest", async () => {
  const plugins = [
    { name: 'a', source: './a' },
    { name: 'far', source: { source: 'github', repo: 'acme/far' } },
  ];
  const [market, plugin] = await targetsOf({
    '.claude-plugin/marketplace.json': { name: 'm', owner: { name: 'O' }, plugins },
    'a/skills/one/SKILL.md': skill('one'),
  });
  assert.deepEqual([faults(market.target), faults(plugin.target)], [[], []]);
  assert.deepEqual(plugin.candidate.listings[0].at, {
    file: '../.claude-plugin/marketplace.json',
    pointer: '/plugins/0',
  });
  assert.deepEqual([plugin.target.name, plugin.target.hosts], ['a', ['claude-code']]);
});

test("entries that share the marketplace's folder load only the skills that they list", async () => {
  const plugins = [{ name: 'a', source: './', strict: false, skills: ['./skills/one'] }];
  const target = await only({
    '.claude-plugin/marketplace.json': { name: 'm', owner: { name: 'O' }, plugins },
    'skills/one/SKILL.md': skill('one'),
    'skills/two/SKILL.md': skill('two'),
  });
  assert.deepEqual(
    target.components.map(({ name }) => name),
    ['one'],
  );
});

test('a named host judges what was made for another', async () => {
  const files = {
    [CLAUDE]: { name: 'a' },
    '.mcp.json': { s: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/s.js'] } },
    's.js': '',
  };
  assert.deepEqual(faults(await only(files)), []);
  assert.deepEqual(faults(await only(files, { hosts: ['codex'] })), ['skip unresolved-placeholder codex']);
  assert.deepEqual(faults(await only(files, { hosts: ['gemini-cli', 'claude-code'] })), [
    'reject no-manifest gemini-cli',
  ]);
});

test('a fault that two hosts share is one problem, and the rest is still checked', async () => {
  const target = await only({
    [CODEX]: { name: 'a' },
    [CLAUDE]: { name: 'a' },
    '.mcp.json': '{ "s": { "command": "node", "args": "x" }, }',
  });
  assert.deepEqual(faults(target), ['skip invalid-json codex,claude-code', 'skip wrong-type codex,claude-code']);
  assert.ok(target.servers.every(({ launch }) => launch === undefined));
});

test('Claude Code substitutes, and starts a server in the project', async () => {
  const { servers } = await only({
    [CLAUDE]: {
      name: 'a',
      userConfig: { token: { type: 'string', title: 'T', description: 'D', required: true, sensitive: true } },
    },
    's.js': '',
    '.mcp.json': {
      s: {
        command: 'node',
        args: ['${CLAUDE_PLUGIN_ROOT}/s.js', '${LEVEL:-info}'],
        env: { A: '${KEY}', B: '${user_config.token}' },
        cwd: '.',
      },
      inline: { command: 'node', args: ['-e', 'console.log(`${x}`)'] },
    },
  });
  assert.deepEqual(servers[0].launch, {
    kind: 'stdio',
    command: 'node',
    args: ['<package>/s.js', '<env:LEVEL>'],
    env: {
      CLAUDE_PLUGIN_ROOT: '<package>',
      CLAUDE_PLUGIN_DATA: '<data>',
      CLAUDE_PROJECT_DIR: '<project>',
      A: '<env:KEY>',
      B: '<env:token>',
    },
    cwd: '<project>',
  });
  assert.deepEqual(
    servers[0].variables.map((variable) => [variable.name, variable.required, variable.default, variable.secret]),
    [
      ['LEVEL', false, 'info', undefined],
      ['KEY', true, undefined, undefined],
      ['token', true, undefined, true],
    ],
  );
  assert.deepEqual([servers[1].launch.args[1], servers[1].variables], ['console.log(`${x}`)', []]);
});

test('Codex substitutes nothing, and joins the working folder to the plugin', async () => {
  const { servers } = await only({
    [CODEX]: { name: 'a' },
    'lib/s.js': '',
    '.mcp.json': {
      s: {
        command: 'node',
        args: ['s.js'],
        cwd: './lib',
        env: { A: '${KEY}' },
        env_vars: ['TOKEN'],
        startup_timeout_sec: 5,
      },
      r: { url: 'https://example.com/mcp', bearer_token_env_var: 'TOKEN', headers: { A: 'unsent' } },
    },
  });
  assert.deepEqual(servers[0].launch, {
    kind: 'stdio',
    command: 'node',
    args: ['s.js'],
    env: { TOKEN: '<env:TOKEN>', A: '${KEY}' },
    cwd: '<package>/lib',
  });
  assert.deepEqual([servers[0].startupTimeoutMs, servers[0].variables[0].required], [5000, false]);
  assert.deepEqual(servers[1].launch.headers, { Authorization: 'Bearer <env:TOKEN>' });
});

test("an npm package's bin is chosen as npx does", async () => {
  const binOf = async (bin, options) =>
    (await only({ 'package.json': { ...server, bin } }, options)).servers[0].launch.bin;
  assert.equal(await binOf('cli.js'), 'notes');
  assert.equal(await binOf({ a: 'cli.js', b: 'cli.js' }), 'a');
  assert.equal(await binOf({ admin: 'admin.js', notes: 'cli.js' }), 'notes');
  assert.equal(await binOf({ admin: 'admin.js', notes: 'cli.js' }, { bin: 'admin' }), 'admin');
  await assert.rejects(binOf('cli.js', { bin: 'other' }), { code: 'usage' });
});

test("an npm package's launch takes its variables from the server.json beside it", async () => {
  const entry = {
    registryType: 'npm',
    identifier: server.name,
    version: '1.0.0',
    transport: { type: 'stdio' },
    environmentVariables: [{ name: 'KEY', isRequired: true }],
  };
  const { servers } = await only({
    'package.json': server,
    'server.json': { name: 'com.example/notes', description: 'D', version: '1.0.0', packages: [entry] },
  });
  assert.deepEqual(
    servers.flatMap(({ launch }) => launch ?? []),
    [{ kind: 'bin', bin: 'notes', args: [], env: { KEY: '<env:KEY>' } }],
  );
});

test('a line is redacted once, however many places are on it', () => {
  const text = JSON.stringify(Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`k${n}`, n])));
  const locate = createLocator(() => [memorySnapshot({ 'a.json': text }), 'a.json']);
  const hide = mock.fn((line) => line);
  for (let n = 0; n < 500; n++)
    assert.equal(locate({ file: 'a.json', pointer: `/k${n}`, key: true }, hide).column, text.indexOf(`"k${n}"`) + 1);
  assert.equal(hide.mock.callCount(), 1);
});

test('a TOML key is found below its own table, quoted or not', () => {
  const text = '[s.a]\nargs = []\n[s."b.c"]\n  args = []\nenv = { A = "1", \'args\' = "2" }\n';
  const locate = createLocator(() => [memorySnapshot({ 'a.toml': text }), 'a.toml']);
  const found = ['/s/a/args', '/s/b.c/args/0', '/s/b.c/env/args', '/s/b.c/absent'].map((pointer) => {
    const { line, column } = locate({ file: 'a.toml', pointer });
    return `${line}:${column}`;
  });
  assert.deepEqual(found, ['2:1', '4:3', '5:19', '3:5']);
});
