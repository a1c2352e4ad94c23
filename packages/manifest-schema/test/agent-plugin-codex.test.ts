import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder } from '@plugproof/testkit';
import { needsHosts, realHosts } from '@plugproof/testkit/hosts';
import { targetsOf } from '@plugproof/testkit/rules';

const BASE = 'https://agent-plugins.org/schemas/1.0.0';
const skill = (name) => `---\nname: ${name}\ndescription: Takes notes\n---\n`;
const servers = (mcpServers, more) => ({ 'mcp.json': { $schema: `${BASE}/mcp.schema.json`, mcpServers, ...more } });
const hooks = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } };
const openai = (value) => ({ extensions: { 'com.openai': value } });
const ok = { type: 'stdio', command: 'node' };
const http = (url, more) => ({ type: 'streamable-http', url, ...more });

/** By plugin name: what its manifest adds, and its other files. */
const PLUGINS = {
  skills: [
    {},
    {
      'skills/Up/SKILL.md': skill('Up'),
      'skills/x/SKILL.md': skill('y'),
      'skills/group/deep/SKILL.md': skill('deep'),
      'skills/bare/SKILL.md': 'Text',
    },
  ],
  local: [
    {},
    servers({
      ok,
      extra: { ...ok, x: 1 },
      untyped: { command: 'node' },
      absolute: { ...ok, command: '/bin/sh' },
      root: { ...ok, command: '${PLUGIN_ROOT}/x' },
      dot: { ...ok, cwd: '.' },
      up: { ...ok, cwd: './../x' },
      env: { ...ok, env: { PLUGIN_ROOT: 'x' } },
    }),
  ],
  remote: [
    {},
    servers({
      loopback: http('http://localhost:1'),
      sse: http('https://a.invalid', { type: 'sse' }),
      alias: http('https://a.invalid', { type: 'http' }),
      plain: http('http://a.invalid'),
      fragment: http('https://a.invalid/#a'),
      twice: http('https://a.invalid', { headers: { A: '1', a: '2' } }),
    }),
  ],
  'extra-key-in-servers': [{}, servers({ ok }, { x: 1 })],
  tolerated: [{ x: 1, extensions: 3, version: '1 0' }],
  'author-key': [{ author: { x: 1 } }],
  'null-version': [{ version: null }],
  'other-name': [{ name: 'other' }],
  'bad-interface': [openai({ interface: 3 })],
  'hooks-file': [openai({ hooks: './h.json' }), { 'h.json': hooks }],
  'hooks-inline': [openai({ hooks })],
  'hooks-default': [openai({}), { 'hooks/hooks.json': hooks }],
  'older-layout': [
    {},
    {
      '.codex-plugin/plugin.json': { hooks, skills: './other' },
      'other/a/SKILL.md': skill('a'),
      '.mcp.json': { mcpServers: { ok } },
    },
  ],
  'broken-overlay': [{}, { '.codex-plugin/plugin.json': '{' }],
  'unread-overlay': [openai({}), { '.codex-plugin/plugin.json': '{' }],
};

function predicted({ problems, components, servers: all, hooks: handlers }) {
  if (problems.some(({ effect }) => effect === 'reject')) return 'rejected';
  const names = (items) => items.map(({ name }) => name).sort();
  return { skills: names(components), servers: names(all.filter(({ launch }) => launch)), hooks: handlers.length };
}

test('we agree with the real Codex about what an Agent Plugin loads', needsHosts, async () => {
  const market = '.agents/plugins/marketplace.json';
  const files = {
    [market]: { name: 'market', plugins: Object.keys(PLUGINS).map((name) => ({ name, source: `./${name}` })) },
  };
  for (const [name, [manifest, others]] of Object.entries(PLUGINS)) {
    files[`${name}/plugin.json`] = { $schema: `${BASE}/plugin.schema.json`, name, ...manifest };
    for (const [path, content] of Object.entries(others ?? {})) files[`${name}/${path}`] = content;
  }
  const root = folder(files);
  const hosts = realHosts(root);
  await hosts.codex(['plugin', 'marketplace', 'add', root]);
  const targets = await targetsOf(files, { hosts: ['codex'] });
  await hosts.codexSession(async (request) => {
    for (const pluginName of Object.keys(PLUGINS)) {
      const which = { marketplacePath: join(root, market), pluginName };
      const { error } = await request('plugin/install', which);
      const plugin = error ? undefined : (await request('plugin/read', which)).result.plugin;
      const seen = plugin && {
        skills: plugin.skills.map(({ name }) => name.split(':')[1]).sort(),
        servers: plugin.mcpServers.sort(),
        hooks: plugin.hooks.length,
      };
      assert.deepEqual(
        predicted(targets.find(({ path }) => path === pluginName).target),
        seen ?? 'rejected',
        pluginName,
      );
    }
  });
});
