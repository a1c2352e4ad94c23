import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { writeFiles } from '@plugproof/testkit';
import { needsHost, realHosts } from '@plugproof/testkit/hosts';
import { targetsOf } from '@plugproof/testkit/rules';
import { userPath } from '../src/index.ts';
import { BOM, remote, server } from './differential/parts.ts';

const FILE = 'cline_mcp_settings.json';
const beside = (entry) => ({ mcpServers: { ok: server(), entry } });

/** One malformed entry stops the whole file, so each such fixture costs a start of the host. */
const SETTINGS = {
  sound: {
    mcpServers: {
      plain: server(),
      typed: server('s', { type: 'stdio', colour: 'x' }),
      nested: { transport: server('s', { type: 'stdio' }) },
      off: server('s', { disabled: true }),
      untyped: remote({ type: undefined }),
      sse: remote({ type: 'sse' }),
      streamable: remote({ type: 'streamableHttp' }),
    },
  },
  'type-http': beside(remote()),
  'env-number': beside(server('s', { env: { A: 1 } })),
  bom: BOM + JSON.stringify(beside(server())),
};

test('cline loads from each settings file what we say it does', needsHost('cline'), async () => {
  const hosts = realHosts();
  const moves = [{}, { CLINE_DIR: 'a' }, { CLINE_DATA_DIR: 'b' }, { CLINE_MCP_SETTINGS_PATH: 'c.json' }];
  const [real, predicted] = [{}, {}];
  for (const [index, [name, content]] of Object.entries(SETTINGS).entries()) {
    // Each file is put where we say that the host looks, with each of the variables that move it in turn.
    const env = Object.fromEntries(Object.entries(moves[index]).map(([key, path]) => [key, join(hosts.home, path)]));
    const file = userPath(`~/.cline/data/settings/${FILE}`, { HOME: hosts.home, ...env });
    writeFiles('/', { [file]: content });
    const { stdout, stderr } = await hosts.run('cline', ['config', 'mcp', '--json'], env);
    assert.ok((stdout + stderr).includes(file), `${name}: ${stdout}${stderr}`);
    const listed = stdout.startsWith('[') ? JSON.parse(stdout) : [];
    real[name] = listed.flatMap(({ name, disabled }) => (disabled ? [] : name)).sort();
    const [{ target }] = await targetsOf({ [FILE]: content }, { target: FILE });
    predicted[name] = target.servers.flatMap(({ name, launch }) => (launch ? name : [])).sort();
  }
  assert.deepEqual(predicted, real);
});
