import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gate, keygen, plan } from '@plugproof/api';
import { executable, folder, symlink, writeFiles } from '@plugproof/testkit';
import { needsLinux, serverFiles } from '@plugproof/testkit/packages';

const under = (dir, files) => Object.fromEntries(Object.entries(files).map(([path, file]) => [`${dir}/${path}`, file]));
const client = (entry) => ({ '.mcp.json': { mcpServers: { demo: entry } } });
const plugin = (entry) => ({ ...client(entry), '.claude-plugin/plugin.json': { name: 'demo' } });
const node = (...args) => ({ command: 'node', args: ['server.mjs', ...args] });

/** A target `t` beside a private folder. `files` is given that folder's path. */
function beside(files, around = {}) {
  const cwd = folder({ 'private/status.sh': executable('#!/bin/sh\n'), 'private/token': 'canary', ...around });
  const before = `process.env.MCP_INSTRUCTIONS = String(fs.existsSync('${cwd}/private/token'));`;
  writeFiles(cwd, under('t', { ...serverFiles({ before }), ...files(join(cwd, 'private')) }));
  return { cwd, targets: ['t'], env: { ...process.env, XDG_STATE_HOME: folder() } };
}

describe('a path outside the target', { ...needsLinux, concurrency: 3 }, () => {
  test('that a file names needs approval, and the report names the mount', async () => {
    const options = beside(() => client(node('../private/status.sh')));
    const refused = await gate(options);
    assert.deepEqual(
      [refused.verdict, refused.plan.reasons],
      ['refused', ['demo: a file asks for a path outside the target: private']],
    );
    const [server] = (await gate({ ...options, approve: refused.plan.digest })).targets[0].servers;
    assert.deepEqual([server.instructions, server.mounts], ['true', ['t', 'private']]);
  });

  for (const [name, files, around, more] of [
    ['an absolute argument', (dir) => client(node(`--hook=${dir}/status.sh`))],
    [
      "the configuration's arguments to a typed command",
      (dir) => ({ 'plugproof.config.json': { args: [`${dir}/token`] } }),
      {},
      ({ cwd }) => ({ cwd: join(cwd, 't'), targets: [], command: ['node', 'server.mjs'] }),
    ],
    [
      "a plugin's use of a global bin",
      () => plugin({ command: 'tool' }),
      {
        'g/node_modules/tool/cli.js': executable('#!/usr/bin/env node\n'),
        'bin/tool': symlink('../g/node_modules/tool/cli.js'),
      },
      ({ cwd, env }) => ({ env: { ...env, PATH: `${cwd}/bin:${env.PATH}` } }),
    ],
    ['a command', (dir) => client({ command: `${dir}/status.sh` })],
    ["a plugin's command", (dir) => plugin({ command: `${dir}/status.sh` })],
    ['the default of a variable', (dir) => plugin({ command: `\${UNSET:-${dir}/status.sh}` })],
    ['a climb out of the copy', (dir) => plugin({ command: `\${CLAUDE_PLUGIN_DATA}/../../..${dir}/status.sh` })],
    ['the package that lies around it', () => client(node()), { 'package.json': { name: 'outer' } }],
    [
      'a link named node_modules',
      () => ({ ...client(node()), node_modules: symlink('../private') }),
      { 'package.json': { workspaces: ['t'] }, 't/package.json': { name: 't' } },
    ],
    [
      'the configuration',
      (dir) => ({ 'plugproof.config.json': { servers: { demo: node(`${dir}/status.sh`) } } }),
      {},
      (options) => ({ cwd: join(options.cwd, 't'), targets: [] }),
    ],
    [
      "a client's file in the home folder",
      (dir) => ({ '../.cursor/mcp.json': { mcpServers: { demo: { command: 'sh', args: [`${dir}/status.sh`] } } } }),
      {},
      ({ cwd, env }) => ({ targets: ['.cursor/mcp.json'], env: { ...env, HOME: cwd } }),
    ],
  ]) {
    test(`asked for by ${name} needs approval`, async () => {
      const options = beside(files, around);
      const { decision, servers } = await plan({ ...options, ...more?.(options) });
      assert.equal(decision, 'review');
      assert.match(servers[0].reasons.join(), /a file asks for a path outside the target/);
    });
  }

  for (const [name, files, around, more] of [
    ['it is the folder of npx', () => client({ command: 'npx', args: ['-y', './not-a-registry-package'] })],
    [
      'it is a member of the workspace that the target depends on',
      () => ({ ...client(node()), 'package.json': { name: 't', dependencies: { lib: '*' } } }),
      {
        'package.json': { workspaces: ['t', 'lib'] },
        'lib/package.json': { name: 'lib' },
        'node_modules/lib': symlink('../lib'),
      },
    ],
    ['the user typed it', () => client(node()), {}, { args: ['../private/status.sh'] }],
    [
      'it is inside the folder that was named',
      () => client(node('../private/status.sh')),
      { 'keep/x': '' },
      { targets: ['.'] },
    ],
    ['it is where Node looks for modules', () => client(node()), { 'node_modules/a/index.js': '' }],
    [
      'it is a program of the system or on PATH',
      () => ({
        '.mcp.json': { mcpServers: { a: { command: '/bin/sh' }, b: { ...node(), command: process.execPath } } },
      }),
    ],
  ]) {
    test(`needs none when ${name}`, async () => {
      const { decision, servers } = await plan({ ...beside(files, around), ...more });
      assert.deepEqual([decision, servers.length > 0], ['allow', true]);
    });
  }

  test("the folder of a user's own list of servers is not mounted", async () => {
    const list = { mcpServers: { demo: { command: 'node', args: ['--version'] } } };
    const cwd = folder({ 'Claude/claude_desktop_config.json': list, 'Claude/Cookies': '' });
    const { decision, servers } = await plan({ cwd, targets: ['Claude/claude_desktop_config.json'] });
    assert.deepEqual([decision, servers[0].mounts], ['allow', []]);
  });

  test('the signing key is hidden from the older release too', async () => {
    const { cwd, env } = beside(() => client(node()), under('old', { ...client(node()), ...serverFiles() }));
    await keygen({ cwd, out: 'old/k' });
    await assert.rejects(
      gate({ cwd, env, targets: ['t'], against: 'old', sign: 'old/k.key', evidence: 'e.json' }),
      /signing key/,
    );
  });
});
