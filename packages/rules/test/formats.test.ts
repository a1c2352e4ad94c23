import assert from 'node:assert/strict';
import { test } from 'node:test';
import { executable } from '@plugproof/testkit';
import { findingsOf, targetsOf } from '@plugproof/testkit/rules';
import fc from 'fast-check';
import { memorySnapshot } from '../../artifact/src/index.ts';
import { findCandidates, readTarget } from '../../manifest-schema/src/index.ts';
import { manifestRules } from '../src/manifest/index.ts';

const node = (...args) => ({ command: 'node', args });
const web = { url: 'https://example.com/mcp' };
const wrap = (server, key = 'mcpServers') => ({ [key]: { notes: server } });

const manifest = (config = node('${__dirname}/server/index.js'), more = {}) => ({
  manifest_version: '0.3',
  ...{ name: 'notes', version: '1.0.0', description: 'Notes', author: { name: 'Notes' } },
  server: { type: 'node', entry_point: 'server/index.js', mcp_config: config },
  ...more,
});
const bundle = (...args) => ({ 'manifest.json': manifest(...args), 'server/index.js': '' });
const option = (more) => ({ type: 'string', title: 'T', description: 'D', ...more });
const keyed = { ...node('${__dirname}/server/index.js'), env: { KEY: '${user_config.key}' } };

const BASE = 'https://agent-plugins.org/schemas/1.0.0';
const agent = (more, server) => ({
  'plugin.json': { $schema: `${BASE}/plugin.schema.json`, name: 'notes', ...more },
  ...(server && { 'mcp.json': { $schema: `${BASE}/mcp.schema.json`, ...wrap(server) }, 'server.js': '' }),
});
const cursor = (more) => ({ '.cursor-plugin/plugin.json': { name: 'notes', ...more } });
const market = (source) => ({
  '.cursor-plugin/marketplace.json': { name: 'm', plugins: [{ name: 'notes', source }] },
  'notes/.cursor-plugin/plugin.json': { name: 'notes' },
});
const gemini = (more) => ({ 'gemini-extension.json': { name: 'notes', version: '1.0.0', ...more }, 'server.js': '' });
const cursorHook = (script) => ({
  ...cursor(),
  'hooks/hooks.json': { version: 1, hooks: { stop: [{ command: './stop.sh' }] } },
  'stop.sh': script,
});

const CASES = [
  ['bundle: sound', bundle()],
  ['bundle: no manifest version', bundle(undefined, { manifest_version: undefined }), 'error missing-field'],
  ['bundle: an unknown manifest version', bundle(undefined, { manifest_version: '1.0' }), 'error invalid-value'],
  [
    'bundle: a tool with a schema',
    bundle(undefined, { tools: [{ name: 'a', inputSchema: {} }] }),
    'warning unknown-key',
  ],
  ['bundle: a missing entry file', { 'manifest.json': manifest() }, 'error missing-file'],
  ['bundle: an entry file in another case', { 'manifest.json': manifest(), 'server/Index.js': '' }, 'error file-case'],
  ['bundle: an entry file that is not built yet', bundle(node('${__dirname}/dist/index.js')), 'warning missing-file'],
  [
    'bundle: a package within it that is not built',
    bundle(node('${__dirname}/server/dist/a.js')),
    'warning missing-file',
  ],
  ['bundle: an entry file that git ignores', { ...bundle(), '.gitignore': 'server/\n' }],
  [
    'bundle: an override that names a missing file',
    bundle({
      ...node('${__dirname}/server/index.js'),
      platform_overrides: { win32: node('${__dirname}/server/win.js') },
    }),
    'error missing-file',
  ],
  ['bundle: a relative entry file', bundle(node('server/index.js')), 'warning relative-path'],
  ['bundle: an undeclared option', bundle(keyed), 'error unresolved-placeholder'],
  [
    'bundle: an option that may stay unset',
    bundle(keyed, { user_config: { key: option() } }),
    'warning unresolved-placeholder',
  ],
  ['bundle: an icon that is a URL', bundle(undefined, { icon: 'https://example.com/a.png' }), 'warning invalid-path'],

  ['agent plugin: sound', agent({ version: 'any' }, { type: 'stdio', ...node('server.js') })],
  ['agent plugin: an unknown key', agent({ skills: './skills' }), 'warning unknown-key'],
  ['agent plugin: an unknown key of the author', agent({ author: { x: 1 } }), 'error unknown-key'],
  [
    'agent plugin: the draft schema',
    agent({ $schema: `${BASE.replace('1.0', '1.1')}/plugin.schema.json` }),
    'error invalid-value',
  ],
  ['agent plugin: a doubled hyphen', agent({ name: 'a--b' }), 'error invalid-name'],
  ['agent plugin: a server with no type', agent({}, node('server.js')), 'error missing-field'],
  ['agent plugin: the type http', agent({}, { type: 'http', ...web }), 'error invalid-value'],
  ['agent plugin: SSE', agent({}, { type: 'sse', ...web }), 'error invalid-server'],
  [
    'agent plugin: plain HTTP',
    agent({}, { type: 'streamable-http', url: 'http://example.com' }),
    'error invalid-server',
  ],
  [
    'agent plugin: a placeholder in the command',
    agent({}, { type: 'stdio', command: '${PLUGIN_ROOT}/a' }),
    'error invalid-server',
  ],
  [
    "agent plugin: another host's root",
    agent({}, { type: 'stdio', ...node('${CLAUDE_PLUGIN_ROOT}/server.js') }),
    'error unresolved-placeholder',
  ],
  [
    'agent plugin: a working folder outside',
    agent({}, { type: 'stdio', command: 'node', cwd: './../x' }),
    'error invalid-path',
  ],
  ['agent plugin: servers left in .mcp.json', { ...agent(), '.mcp.json': wrap(node()) }, 'error ignored-field'],
  [
    'agent plugin: hooks left in the Codex manifest',
    { ...agent(), '.codex-plugin/plugin.json': { hooks: './h.json' } },
    'error ignored-field',
  ],
  [
    'agent plugin: a missing hooks file',
    agent({ extensions: { 'com.openai': { hooks: './h.json' } } }),
    'error missing-file',
  ],

  [
    'cursor: sound',
    {
      ...cursor({ rules: './rules/*.mdc' }),
      'rules/a.mdc': '',
      'mcp.json': wrap({ ...web, headers: { A: '${TOKEN}' } }),
    },
  ],
  ['cursor: no name', cursor({ name: undefined }), 'error missing-field'],
  [
    'cursor: an author with a URL',
    cursor({ author: { name: 'a', url: 'https://example.com' } }),
    'warning unknown-key',
  ],
  ['cursor: a missing folder', cursor({ skills: './skills' }), 'error missing-file'],
  ['cursor: a path outside', cursor({ agents: '../agents' }), 'error invalid-path'],
  ['cursor: a hook', cursorHook(executable('#!/bin/sh\n'))],
  ['cursor: a hook without its execute bit', cursorHook('#!/bin/sh\n'), 'error not-executable'],
  ['cursor: a marketplace', market('notes')],
  ['cursor: a marketplace with a missing plugin', market('gone'), 'error missing-file'],

  ['gemini: sound', gemini(wrap(node('${extensionPath}${/}server.js')))],
  ['gemini: no version', gemini({ version: undefined }), 'error missing-field'],
  ['gemini: an underscore in the name', gemini({ name: 'a_b' }), 'error invalid-name'],
  ['gemini: a relative script', gemini(wrap(node('server.js'))), 'error relative-path'],
  [
    "gemini: another host's root",
    gemini(wrap(node('${CLAUDE_PLUGIN_ROOT}/server.js'))),
    'error unresolved-placeholder',
  ],
  ['gemini: a missing script', gemini(wrap(node('${extensionPath}/dist/a.js'))), 'error missing-file'],
  [
    'gemini: a script that the release archive adds',
    {
      ...gemini(wrap(node('${extensionPath}/dist/a.js'))),
      '.github/workflows/release.yml': 'run: tar -czf a.tar.gz gemini-extension.json dist',
    },
    'warning missing-file',
  ],
  ['gemini: a missing context file', gemini({ contextFileName: 'CONTEXT.md' }), 'error missing-file'],
  ['gemini: a misspelt key', gemini(wrap(node(), 'mcpServer')), 'warning unknown-key'],

  [
    'VS Code: comments and inputs',
    {
      '.vscode/mcp.json':
        '{ // mine\n"inputs": [{"id": "k"}], "servers": {"a": {"command": "a", "env": {"K": "${input:k}"}},},}',
    },
  ],
  [
    'VS Code: an undeclared input',
    { '.vscode/mcp.json': wrap({ command: 'a', args: ['${input:k}'] }, 'servers') },
    'warning unresolved-placeholder',
  ],
  ["VS Code: the other hosts' key", { '.vscode/mcp.json': wrap(node()) }, 'error unknown-key'],
  [
    'VS Code: a missing script',
    { '.vscode/mcp.json': wrap(node('${workspaceFolder}/a.js'), 'servers') },
    'error missing-file',
  ],
  ['VS Code: an empty file', { '.vscode/mcp.json': '' }],
  ['Claude Code: a script of the project', { '.mcp.json': wrap(node('./a.js')), 'a.js': '' }],
  ['Claude Code: a URL with no type', { '.mcp.json': wrap(web) }, 'error invalid-server'],
  ['Claude Code: a comment', { '.mcp.json': '// mine\n{"mcpServers": {}}' }, 'error invalid-json'],
  ['Codex: sound', { '.codex/config.toml': 'model = "x"\n[mcp_servers.a]\ncommand = "a"\nenv_vars = ["K"]\n' }],
  ['Codex: broken TOML', { '.codex/config.toml': '[mcp_servers.a]\ncommand = a\n' }, 'error invalid-toml'],
  [
    'Codex: a command and a URL',
    { '.codex/config.toml': '[mcp_servers.a]\ncommand = "a"\nurl = "https://example.com"\n' },
    'error invalid-server',
  ],
  ['Cursor: a command line', { '.cursor/mcp.json': wrap({ command: 'npx -y notes@1.0.0' }) }],
  ['Cursor: neither a command nor a URL', { '.cursor/mcp.json': wrap({ args: [] }) }, 'error invalid-server'],
  ['Cursor: a misspelt command', { '.cursor/mcp.json': wrap({ comand: 'a' }) }, 'error unknown-key'],
  ['Gemini CLI: httpUrl', { '.gemini/settings.json': wrap({ httpUrl: web.url, headers: { A: '$TOKEN' } }) }],
  ['Cline: its own word for HTTP', { 'cline_mcp_settings.json': wrap({ type: 'streamableHttp', ...web }) }],
  [
    "Cline: another host's word for HTTP",
    { 'cline_mcp_settings.json': wrap({ type: 'http', ...web }) },
    'error invalid-value',
  ],
  ['Claude Desktop: a remote server', { 'claude_desktop_config.json': wrap(web) }, 'warning invalid-server'],
  [
    'Claude Desktop: arguments as one string',
    { 'claude_desktop_config.json': wrap({ command: 'a', args: '-y b' }) },
    'error wrong-type',
  ],
  [
    'Python: broken TOML',
    { 'pyproject.toml': '[project]\ndependencies = ["mcp>=1"\n[project.scripts]\n' },
    'error invalid-toml',
  ],
];

for (const [name, files, ...expected] of CASES) {
  test(name, async () => {
    const findings = await findingsOf(manifestRules, files);
    assert.deepEqual(
      findings.map(({ severity, rule }) => `${severity} ${rule.slice('manifest/'.length)}`),
      expected,
      findings.map(({ message }) => message).join('\n'),
    );
  });
}

const targetOf = async (files, options) => (await targetsOf(files, options))[0].target;
const launchOf = async (files, options) => (await targetOf(files, options)).servers[0].launch;

test("a bundle's options are filled in as Claude Desktop does", async () => {
  const user_config = {
    key: option({ required: true, sensitive: true }),
    dirs: option({ default: ['${HOME}/a', 'b'], multiple: true }),
  };
  const { servers } = await targetOf(
    bundle({ ...keyed, args: [...keyed.args, '${user_config.dirs}'] }, { user_config, tools: [{ name: 'add' }] }),
  );
  assert.deepEqual(servers[0].launch, {
    kind: 'stdio',
    command: 'node',
    args: ['<package>/server/index.js', '<home>/a', 'b'],
    env: { KEY: '<env:KEY>' },
    cwd: '<project>',
  });
  assert.deepEqual(servers[0].declaredTools.value, ['add']);
});

test("an Agent Plugin's server starts in the plugin, with its two variables", async () => {
  assert.deepEqual(await launchOf(agent({}, { type: 'stdio', ...node('server.js', '${PLUGIN_DATA}/db') })), {
    kind: 'stdio',
    ...node('server.js', '<data>/db'),
    env: { PLUGIN_ROOT: '<package>', PLUGIN_DATA: '<data>' },
    cwd: '<package>',
  });
});

test("a project's server starts in the project, with the host's references as variables", async () => {
  const launch = await launchOf({
    '.cursor/mcp.json': wrap({ ...node('${workspaceFolder}/a.js'), env: { K: '${env:K}' } }),
    'a.js': '',
  });
  assert.deepEqual(launch, { kind: 'stdio', ...node('<package>/a.js'), env: { K: '<env:K>' }, cwd: '<package>' });
});

test('a named file is known by its path, or else by its shape', async () => {
  const hostsOf = async (target, content, options) =>
    (await targetOf({ [target]: content }, { target, ...options })).servers.map(({ hosts }) => hosts);
  assert.deepEqual(await hostsOf('windsurf/mcp_config.json', wrap({ serverUrl: web.url })), [['windsurf']]);
  assert.deepEqual(await hostsOf('.claude.json', { projects: { '/a': wrap(node()) } }), [['claude-code']]);
  assert.deepEqual(await hostsOf('mine.json', wrap(node(), 'servers')), [['vscode']]);
  assert.deepEqual(await hostsOf('mine.toml', '[mcp_servers.a]\ncommand = "a"\n'), [['codex']]);
  assert.deepEqual(await hostsOf('my-server.json', wrap(web)), [[]]);
  assert.deepEqual(await hostsOf('mine.json', wrap(web), { hosts: ['cursor', 'cline'] }), [['cursor'], ['cline']]);
});

test("one malformed entry stops all of Codex's configuration", async () => {
  const target = await targetOf({
    '.codex/config.toml': '[mcp_servers.a]\ncommand = "a"\n[mcp_servers.b]\ncommand = "b"\nargs = 1\n',
  });
  assert.deepEqual(
    target.problems.map(({ effect }) => effect),
    ['reject'],
  );
  assert.ok(target.servers.every(({ launch }) => !launch));
});

test("a package's own client files are checked but never started", async () => {
  const target = await targetOf({ ...bundle(), '.vscode/mcp.json': wrap({ command: 'tool' }, 'servers') });
  assert.deepEqual(target.hosts, ['claude-desktop']);
  assert.deepEqual(
    target.servers.filter(({ launch }) => launch).map(({ format }) => format),
    ['mcpb'],
  );
});

test("a repository's client files are not started for its packages' sake", async () => {
  const files = {
    '.mcp.json': wrap({ command: 'tool' }),
    'notes/gemini-extension.json': { name: 'notes', version: '1' },
  };
  assert.equal(await launchOf(files), undefined);
  assert.equal((await launchOf(files, { target: '.mcp.json' })).command, 'tool');
});

test('a server that cannot be started from what was given says so, and cannot pass a gate', async () => {
  const alone = await targetOf(bundle(), { target: 'manifest.json' });
  const unbuilt = await targetOf(bundle(node('${__dirname}/dist/index.js')));
  for (const { servers } of [alone, unbuilt])
    assert.deepEqual([servers[0].launch, servers[0].unstarted.required], [undefined, true]);
});

test('files that only share a name with a manifest are no targets', async () => {
  const files = {
    'manifest.json': { manifest_version: 3, name: 'extension' },
    'plugin.json': { name: 'other' },
    'pyproject.toml': '[project]\nname = "tool"\ndependencies = ["mcpx"]\n[project.scripts]\na = "a:b"\n',
    'marketplace.json': { plugins: [{ name: 'other', source: '.' }] },
  };
  await assert.rejects(targetsOf(files), { code: 'no-target' });
});

test('no reader throws on a manifest with one field replaced by anything', async () => {
  const registry = {
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    name: 'a/b',
    remotes: [{ type: 'sse', url: 'https://{a}', variables: { a: {} }, headers: [{ name: 'A', value: '{b}' }] }],
    packages: [
      {
        registryType: 'oci',
        identifier: 'a:1',
        transport: { type: 'sse', url: '{a}' },
        runtimeArguments: [{ type: 'named', name: '-e', value: 'A={a}' }],
      },
    ],
  };
  const hooks = { SessionStart: [{ matcher: 'a', hooks: [{ type: 'command', command: 'sh a.sh', cwd: '.' }] }] };
  const copilot = {
    '.github/plugin/marketplace.json': {
      ...{ name: 'm', owner: { name: 'O' }, metadata: { pluginRoot: '.' } },
      plugins: [{ name: 'notes', source: '.', author: { name: 'A' } }],
    },
    '.github/plugin/plugin.json': { name: 'notes', skills: { paths: ['a'] }, agents: ['a'], hooks, ...wrap(node()) },
    ...gemini(),
    'hooks/hooks.json': { hooks },
  };
  const settings = ['.claude/settings', '.gemini/settings', '.codex/hooks', '.cursor/hooks', '.github/hooks/a'];
  const project = Object.fromEntries(settings.map((file) => [`${file}.json`, { hooks }]));
  const fixtures = [
    ...CASES.map(([, files]) => files),
    ...[{ 'server.json': registry }, copilot, project].flatMap((files) => Array(10).fill(files)),
  ];
  const slots = (value) =>
    typeof value === 'object' && value ? Object.keys(value).flatMap((key) => [[value, key], ...slots(value[key])]) : [];
  const property = fc.asyncProperty(
    fc.constantFrom(...fixtures),
    fc.noBias(fc.nat()),
    fc.jsonValue({ maxDepth: 2 }),
    async (fixture, where, value) => {
      const files = JSON.parse(JSON.stringify(fixture));
      const all = slots(files);
      const [parent, key] = all[where % all.length];
      parent[key] = value;
      const tree = memorySnapshot(
        Object.fromEntries(
          Object.entries(files).map(([path, content]) => [
            path,
            typeof content === 'string' ? content : JSON.stringify(content),
          ]),
        ),
      );
      for (const candidate of findCandidates(tree, { origin: 'folder' })) {
        const { problems } = await readTarget({
          ...candidate,
          tree,
          files: tree.below(candidate.dir),
          folderName: 'notes',
          origin: 'folder',
        });
        for (const { kind } of problems)
          assert.ok(
            manifestRules.some(({ id }) => id === `manifest/${kind}`),
            kind,
          );
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 1500 });
});
