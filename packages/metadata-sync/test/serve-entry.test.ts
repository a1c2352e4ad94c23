import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { NO_AUDIT } from '@plugproof/core';
import { folder } from '@plugproof/testkit';
import { planServeEntry, valuesInHosts } from '../src/internal.ts';

const ENTRY = { name: 'tides', program: ['plugproof'], lock: '/l', secrets: ['KEY'], values: {} };

async function replaced(host, name, text, path) {
  const cwd = folder({ [name]: text });
  const place = { host, replacing: { file: join(cwd, name), path } };
  return String(Buffer.from((await planServeEntry(ENTRY, place, { cwd, env: {}, audit: NO_AUDIT })).edit.after));
}

test("a TOML entry is replaced in its place, with the user's settings, comments and line endings", async () => {
  const before = `model = "x"

[mcp_servers."tides"] # mine
command = "npx"
args = [
  "tides-mcp",
]
tool_timeout_sec = 90

[mcp_servers.tides.env]
KEY = "literal"
UNIT = "m"

# The other one.
[mcp_servers.tides-2]
command = "other"
`;
  const after = `model = "x"

[mcp_servers.tides]
command = "plugproof"
args = [ "serve", "tides", "--lock=/l" ]
tool_timeout_sec = 90

[mcp_servers.tides.env]
KEY = "literal"

# The other one.
[mcp_servers.tides-2]
command = "other"
`;
  for (const ending of ['\n', '\r\n'])
    assert.equal(
      await replaced('codex', 'config.toml', before.replaceAll('\n', ending), ['mcp_servers', 'tides']),
      after.replaceAll('\n', ending),
    );
});

test('an entry that is written in a way that cannot be replaced safely is refused', () =>
  assert.rejects(
    replaced('codex', 'config.toml', '[mcp_servers]\ntides = { command = "npx" }\n', ['mcp_servers', 'tides']),
    { code: 'refused' },
  ));

test('a JSON entry is replaced, and no other byte', async () => {
  const around = (entry) => `{\n\t// Mine.\n\t"servers": {\n\t\t"tides": ${entry},\n\t\t"b": { "url": "u" },\n\t}\n}\n`;
  const after = await replaced('vscode', 'mcp.json', around('{ "type": "http", "url": "u", "headers": {} }'), [
    'servers',
    'tides',
  ]);
  const entry = {
    type: 'stdio',
    command: 'plugproof',
    args: ['serve', 'tides', '--lock=/l'],
    env: { KEY: '${env:KEY}' },
  };
  assert.equal(after, around(JSON.stringify(entry, null, '\t').replaceAll('\n', '\n\t\t')));
});

test("an entry that serves this server keeps the user's variables and flags, and one for another lock is not touched", async () => {
  const planned = (entry) => {
    const cwd = folder({ '.mcp.json': { mcpServers: { tides: entry } } });
    const served = { ...ENTRY, program: ['/new/node', '/new/plugproof'], lock: join(cwd, 'plugproof.lock') };
    return planServeEntry(served, { host: 'claude-code' }, { cwd, env: {}, audit: NO_AUDIT });
  };
  const after = async (entry) => JSON.parse(Buffer.from((await planned(entry)).edit.after)).mcpServers.tides;
  const flags = ['serve', 'tides', '--audit', '/log'];
  assert.deepEqual(await after({ command: '/old/node', args: ['/old/plugproof', ...flags], env: { OTHER: 'x' } }), {
    command: '/new/node',
    args: ['/new/plugproof', ...flags],
    env: { KEY: '${KEY}', OTHER: 'x' },
  });
  const short = { command: 'plugproof', args: ['serve', 'tides'], env: { KEY: 'mine' } };
  assert.deepEqual(await after(short), short);
  await assert.rejects(planned({ command: 'plugproof', args: ['serve', 'tides', '--lock=/elsewhere'] }), {
    code: 'refused',
  });
});

test("a key is found in one host's file, though another's is broken or cannot be read", async () => {
  const tides = { command: 'plugproof', args: ['serve', 'tides', '--lock=/l'], env: { KEY: 'mine', UNIT: 'm' } };
  const home = folder({
    '.claude.json/a-folder': '',
    '.codex/config.toml': '[mcp_servers.a',
    '.cursor/mcp.json': { mcpServers: { tides } },
  });
  assert.deepEqual(await valuesInHosts(ENTRY, { cwd: home, env: { HOME: home }, audit: NO_AUDIT }), { KEY: 'mine' });
});
