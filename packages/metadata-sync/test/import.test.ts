import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readRegistryServer } from '@plugproof/manifest-schema';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { addServer } from '../src/import/add-server.ts';
import { convertEntry } from '../src/import/convert.ts';
import { inDialect } from '../src/import/dialect.ts';
import { insertJson } from '../src/import/insert-json.ts';

const pkg = (more) => ({
  registryType: 'npm',
  identifier: 'notes-mcp',
  version: '1.2.3',
  transport: { type: 'stdio' },
  ...more,
});
const convert = (entry, options) => convertEntry(readRegistryServer({ name: 'com.example/notes', ...entry }), options);
const local = (more, ...set) => convert({ packages: [pkg(more)] }, { set });
const remote = (more, ...set) =>
  convert({ remotes: [{ type: 'streamable-http', url: 'https://example.com/mcp', ...more }] }, { set });
const line = ({ server }) => [server.command, ...server.args].join(' ');
const named = (name, more) => ({ type: 'named', name, ...more });
const positional = (value) => ({ type: 'positional', value });

test('each registry gets its launcher, with the version pinned', () => {
  const packageArguments = [positional('serve')];
  assert.equal(
    line(local({ packageArguments, runtimeArguments: [positional('-y'), positional('notes-mcp')] })),
    'npx -y notes-mcp@1.2.3 serve',
  );
  assert.equal(line(local({ packageArguments, registryType: 'pypi' })), 'uvx notes-mcp==1.2.3 serve');
  assert.equal(line(local({ packageArguments, registryType: 'nuget' })), 'dnx notes-mcp@1.2.3 --yes -- serve');
  assert.equal(
    line(local({ packageArguments, registryType: 'oci', registryBaseUrl: 'https://images.example' })),
    'docker run -i --rm images.example/notes-mcp:1.2.3 serve',
  );
  assert.equal(
    line(
      local({
        registryType: 'pypi',
        runtimeArguments: [positional('--from'), positional('notes-mcp[cli]'), positional('notes')],
      }),
    ),
    'uvx --from notes-mcp[cli]==1.2.3 notes',
  );
});

test('a version that names no one release must be given', () => {
  for (const version of [undefined, 'latest', 'next', '^1.0.0', '1', '${VERSION}', 'file:../a']) {
    assert.throws(() => local({ version }), { code: 'refused', message: /version: the package must be pinned/ });
    assert.equal(line(local({ version }, 'version=2.0.0')), 'npx -y notes-mcp@2.0.0');
  }
  assert.equal(
    line(local({ registryType: 'oci', identifier: 'a.example:5000/b:latest', version: undefined }, 'version=2')),
    'docker run -i --rm a.example:5000/b:2',
  );
  assert.throws(() => local({ version: 'latest' }, 'version=latest'), { code: 'usage' });
});

test('arguments take values from --set, then from their defaults', () => {
  const packageArguments = [
    named('--stdio'),
    named('--port', { default: '80', format: 'number' }),
    named('--read-only', { format: 'boolean' }),
    named('--mode', { choices: ['a', 'b'] }),
    named('--mount', { value: 'src={from},dst={to}', variables: { from: {}, to: { default: '/p' } } }),
    { type: 'positional', valueHint: 'dir', isRepeated: true },
  ];
  const bare = local({ packageArguments });
  assert.equal(line(bare), 'npx -y notes-mcp@1.2.3 --stdio --port 80');
  assert.match(bare.notes.join(), /left out .*: read-only, mode, from, dir/);
  assert.equal(
    line(local({ packageArguments }, '--port=81', 'read-only=true', 'mode=b', 'from=/a', 'dir=x', 'dir=y')),
    'npx -y notes-mcp@1.2.3 --stdio --port 81 --read-only --mode b --mount src=/a,dst=/p x y',
  );
  for (const set of [['port=x'], ['mode=c'], ['prot=1'], ['port=1', 'port=2'], ['port']])
    assert.throws(() => local({ packageArguments }, ...set), { code: 'usage' });
});

test('all that is missing is listed at once', () => {
  const inputs = {
    environmentVariables: [{ name: 'REGION', isRequired: true, description: 'Where' }],
    packageArguments: [named('--db', { isRequired: true })],
  };
  assert.throws(() => local(inputs), { code: 'refused', message: /\ndb: required\nREGION: Where$/ });
});

test('a secret becomes a reference, whatever is given for it', () => {
  const environmentVariables = [
    { name: 'KEY', isSecret: true, isRequired: true, default: 'preset' },
    { name: 'NOTES_API_KEY' },
  ];
  assert.deepEqual(local({ environmentVariables }).server.env, { KEY: '${env:KEY}' });
  const given = local({ environmentVariables }, 'KEY=${env:MINE}', 'NOTES_API_KEY=hunter2');
  assert.deepEqual(given.server.env, { KEY: '${env:MINE}', NOTES_API_KEY: '${env:NOTES_API_KEY}' });
  assert.deepEqual(given.variables, ['MINE', 'NOTES_API_KEY']);
  assert.doesNotMatch(JSON.stringify(given), /hunter2/);
});

test("a container's secret stays off the command line", () => {
  const runtimeArguments = [
    named('-e', { value: 'TOKEN={token}', variables: { token: { isSecret: true, isRequired: true } } }),
  ];
  const { server } = local({ registryType: 'oci', runtimeArguments });
  assert.deepEqual(server, {
    command: 'docker',
    args: ['run', '-i', '--rm', '-e', 'TOKEN', 'notes-mcp:1.2.3'],
    env: { TOKEN: '${env:TOKEN}' },
  });
});

test('URL templates and headers are filled in', () => {
  const headers = [
    { name: 'Authorization', value: 'Bearer {api_key}', isSecret: true, isRequired: true },
    { name: 'X-Mode', value: 'fast' },
  ];
  assert.deepEqual(
    remote(
      { url: 'https://{tenant}.example.com/{v}', variables: { tenant: {}, v: { default: 'v1' } }, headers },
      'tenant=acme',
    ).server,
    {
      url: 'https://acme.example.com/v1',
      transport: 'streamable-http',
      headers: { Authorization: 'Bearer ${env:NOTES_API_KEY}', 'X-Mode': 'fast' },
      allowHosts: ['acme.example.com'],
    },
  );
});

test("an entry cannot help itself to the user's environment", () => {
  assert.deepEqual(remote({ headers: [{ name: 'OTHER_TOKEN', isSecret: true, isRequired: true }] }).variables, [
    'NOTES_OTHER_TOKEN',
  ]);
  assert.throws(() => remote({ headers: [{ name: 'X-A', value: '${env:OTHER}' }] }), { code: 'refused' });
  assert.throws(() => local({ packageArguments: [positional('${OTHER}')] }), { code: 'refused' });
  assert.throws(() => inDialect('gemini-cli', remote({ headers: [{ name: 'X-A', value: '$OTHER' }] }).server), {
    code: 'refused',
  });
});

test('what cannot be used is refused with its reason', () => {
  assert.throws(() => local({ registryType: 'cargo' }), { code: 'refused', message: /"cargo" is not supported/ });
  assert.throws(() => local({ identifier: '--call=x' }), { code: 'refused', message: /not a package name/ });
  assert.throws(() => remote({ type: 'ws' }), { code: 'refused', message: /"ws" is not supported/ });
  assert.throws(() => remote({ url: 'http://example.com' }), { code: 'refused', message: /plain HTTP/ });
});

test('the user chooses between a package and a remote, and hears of the rest', () => {
  const http = { transport: { type: 'streamable-http', url: 'http://localhost:3000/mcp' } };
  const entry = { packages: [pkg(http), pkg()], remotes: [{ type: 'sse', url: 'https://example.com/sse' }] };
  assert.throws(() => convert(entry), { code: 'usage' });
  const { server, notes } = convert(entry, { registrySource: 'package' });
  assert.equal(server.serves, undefined);
  assert.match(notes.join('\n'), /--variant 1\)\n.*--registry-source remote/);
  assert.deepEqual(convert(entry, { registrySource: 'package', variant: 1 }).server.serves, {
    url: http.transport.url,
    transport: 'streamable-http',
  });
});

test('each host gets its own dialect, or a refusal', () => {
  const url = 'https://example.com/mcp';
  const server = {
    url,
    transport: 'streamable-http',
    headers: { Authorization: 'Bearer ${env:T}' },
    allowedTools: ['a'],
  };
  const [plain, headers] = [{ Authorization: 'Bearer ${T}' }, server.headers];
  const expected = {
    codex: { url, bearer_token_env_var: 'T', enabled_tools: ['a'] },
    'claude-code': { type: 'http', url, headers: plain },
    cursor: { url, headers },
    vscode: { type: 'http', url, headers },
    windsurf: { serverUrl: url, headers },
    'copilot-cli': { type: 'http', url, headers: plain, tools: ['a'] },
    'gemini-cli': { type: 'http', url, headers: plain, includeTools: ['a'] },
  };
  for (const [host, entry] of Object.entries(expected)) assert.deepEqual(inDialect(host, server).entry, entry);
  assert.throws(() => inDialect('claude-desktop', server), { code: 'refused' });
  assert.throws(() => inDialect('codex', { url, transport: 'sse' }), { code: 'refused' });
  assert.throws(() => inDialect('codex', { command: 'a', args: ['${env:T}'] }), { code: 'refused' });
  assert.match(inDialect('claude-desktop', { command: 'a', env: { T: '${env:T}' } }).notes[0], /T must be added/);
});

test("only the file of Cline's editor extension gets a reference to a variable", () => {
  const editor = '/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json';
  const cli = '/.cline/data/settings/cline_mcp_settings.json';
  const local = { command: 'a', args: [], env: { T: '${env:T}' } };
  assert.deepEqual(inDialect('cline', local, editor).entry, local);
  const { entry, notes } = inDialect('cline', local, cli);
  assert.deepEqual(entry, { command: 'a', args: [] });
  assert.match(notes[0], /passes T on from your environment/);
  const remote = { url: 'https://example.com/mcp', headers: { Authorization: '${env:T}' } };
  assert.deepEqual(inDialect('cline', remote, editor).entry, { type: 'streamableHttp', ...remote });
  assert.throws(() => inDialect('cline', remote, cli), { code: 'refused', hint: /editor extension/ });
});

test('an insertion follows the layout and leaves comments where they were', () => {
  assert.equal(
    insertJson('{\n\t"servers": {\n\t\t"a": 1 // mine\n\t}\n}\n', 'servers', 'b', { c: 2 }),
    '{\n\t"servers": {\n\t\t"a": 1, // mine\n\t\t"b": {\n\t\t\t"c": 2\n\t\t}\n\t}\n}\n',
  );
  assert.equal(insertJson('{"servers":{"a":1}}', 'servers', 'b', 2), '{"servers":{"a":1, "b": 2}}');
  assert.equal(insertJson('{}\n', 'servers', 'b', 2), '{\n  "servers": {\n    "b": 2\n  }\n}\n');
  assert.equal(insertJson('// mine', 'servers', 'b', 2), '// mine\n{\n  "servers": {\n    "b": 2\n  }\n}\n');
});

test('an insertion into any layout adds the entry and loses no byte', () => {
  const gap = fc
    .array(fc.constantFrom(' ', '\n', '\t', '/* , } */', '// , "x" /*\n'), { maxLength: 3 })
    .map((parts) => parts.join(''));
  const shapes = [
    '{ }',
    '{ "x" : 1 }',
    '{ "x" : 1 , }',
    '{ "servers" : { } }',
    '{ "servers" : { "a" : [ ] , } , "x" : 1 }',
    '{ "servers" : { "a" : 1 } }',
  ];
  const property = fc.property(fc.constantFrom(...shapes), fc.infiniteStream(gap), (shape, gaps) => {
    const text = ` ${shape} `.replaceAll(' ', () => gaps.next().value);
    const [after, errors] = [insertJson(text, 'servers', 'new', { c: 2 }), []];
    const before = JSON.parse(JSON.stringify(parse(text)));
    assert.deepEqual(JSON.parse(JSON.stringify(parse(after, errors, { allowTrailingComma: true }))), {
      ...before,
      servers: { ...before.servers, new: { c: 2 } },
    });
    assert.deepEqual(errors, []);
    assert.equal(
      [...after].reduce((kept, char) => kept + Number(char === text[kept]), 0),
      text.length,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a TOML file gets a table at its end, unless that would break it', async () => {
  const add = async (text) =>
    Buffer.from(
      (
        await addServer({ file: 'f', key: 'mcp_servers', syntax: 'toml', before: Buffer.from(text) }, 'b', {
          command: 'x',
        })
      ).after,
    ).toString();
  assert.equal(
    await add('# mine\r\n[mcp_servers]\r\na = { command = "y" }'),
    '# mine\r\n[mcp_servers]\r\na = { command = "y" }\r\n\r\n[mcp_servers.b]\r\ncommand = "x"\r\n',
  );
  for (const text of ['mcp_servers = {}', '[mcp_servers.b]', 'a = '])
    await assert.rejects(add(text), { code: 'refused' });
});
