import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gate } from '@plugproof/api';
import { folder, needs } from '@plugproof/testkit';
import { scriptedTurn } from '@plugproof/testkit/scripted-turn';
import { FILES, FIXTURES } from './hook-fixtures.ts';

const SERVER = `import { createInterface } from 'node:readline';
const tools = process.argv.slice(2).map((name) => ({ name, inputSchema: { type: 'object' } }));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
    'tools/list': { tools },
    'tools/call': { content: [{ type: 'text', text: 'called_' + params?.name }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No' } }) }));
}`;

/** Every fixture, each with an id. One about a tool call gets a tool of that name to itself. */
function fixturesFor(host) {
  const all = Object.entries(FIXTURES).flatMap(([event, hooks]) =>
    Object.entries(hooks).map(([name, given]) => ({ event, name, ...(given.command ? given : { command: given }) })),
  );
  return all
    .filter(({ only = host }) => only === host)
    .map(({ event, name, asks, only, ...written }, index) => {
      const id = `f${100 + index}`;
      const handler = JSON.parse(JSON.stringify(written).replaceAll('TEXT', `text_${id}`));
      // Claude Code runs equal commands once, and Codex names a hook only by its status message.
      if (!handler.args) handler.command += ` # ${id}`;
      const isTool = /Tool|Permission/.test(event);
      return {
        id,
        label: `${event}: ${name}`,
        event,
        asks,
        isTool,
        handler: { type: 'command', statusMessage: id, ...handler },
      };
    });
}

/** One hook a line, so that a finding's line says whose it is. */
function hooksFile(fixtures) {
  const groupOf = ({ id, isTool, handler }) =>
    JSON.stringify({ matcher: isTool ? `mcp__.*__${id}` : undefined, hooks: [handler] });
  const events = [...new Set(fixtures.map(({ event }) => event))].map(
    (event) =>
      `"${event}": [\n${fixtures
        .filter((each) => each.event === event)
        .map(groupOf)
        .join(',\n')}\n]`,
  );
  return `{"hooks": {${events.join(',\n')}}}\n`;
}

/** For each host: its plugin's files, and from its events, whether it reported a fixture as failed. */
const HOSTS = {
  claude: {
    manifest: '.claude-plugin/plugin.json',
    server: (tools) => ({ command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs', ...tools] }),
    runOf({ id, event, isTool }, events, fixtures) {
      const started = events.filter(({ subtype, hook_event }) => subtype === 'hook_started' && hook_event === event);
      const index = fixtures.filter((each) => each.event === event).findIndex((each) => each.id === id);
      const own = isTool ? started.find(({ hook_name }) => hook_name.endsWith(id)) : started[index];
      const run = own && events.find(({ subtype, hook_id }) => subtype === 'hook_response' && hook_id === own.hook_id);
      return run && { failed: run.outcome !== 'success' };
    },
  },
  codex: {
    manifest: '.codex-plugin/plugin.json',
    server: (tools) => ({ command: 'node', args: ['server.mjs', ...tools], cwd: '.' }),
    runOf({ id }, events) {
      const completed = events.find(
        ({ method, params }) => method === 'hook/completed' && params.run.statusMessage === id,
      );
      return completed && { failed: completed.params.run.status === 'failed' };
    },
  },
};

/** In one word each, as the host's events and its requests to the model show. */
function seenByHost(fixture, run, sent) {
  const { id, event, asks } = fixture;
  const [called, told] = [sent.includes(`called_${id}`), sent.includes(`text_${id}`)];
  if (!run) return 'did not run';
  if (asks) return called ? 'approved' : 'ran';
  if (event === 'PreToolUse' && !called) return 'blocked';
  if (told) return 'told the model';
  return run.failed ? 'failed' : 'ran';
}

function seenByUs({ event, asks }, { outcome, effects = [], tokens }, findings) {
  if (outcome === 'not-started') return 'did not run';
  if (asks) return effects.includes('approved') ? 'approved' : 'ran';
  if (event === 'PreToolUse' && effects.includes('blocked')) return 'blocked';
  if (tokens > 0) return 'told the model';
  // The host calls every other exit code a failure. That fails a gate only when the hook crashed.
  return outcome === 'failed' || findings.some(({ rule }) => rule === 'hooks/error-exit') ? 'failed' : 'ran';
}

for (const [host, { manifest, server, runOf }] of Object.entries(HOSTS)) {
  test(`we agree with ${host} on what comes of each hook`, needs('bwrap', 'strace', host), async () => {
    const fixtures = fixturesFor(host);
    assert.ok(fixtures.length >= 30);
    const tools = fixtures.filter(({ isTool }) => isTool).map(({ id }) => id);
    const plugin = { [manifest]: { name: 'p', version: '1.0.0' }, 'hooks/hooks.json': hooksFile(fixtures), ...FILES };
    const served = { ...plugin, 'server.mjs': SERVER, '.mcp.json': { mcpServers: { s: server(tools) } } };
    const marketplace = folder({
      '.agents/plugins/marketplace.json': { name: 'local', plugins: [{ name: 'p', source: './p' }] },
      ...Object.fromEntries(Object.entries(served).map(([path, content]) => [`p/${path}`, content])),
    });
    const unapproved = fixtures.filter(({ asks }) => asks).map(({ id }) => id);
    const { events, requests } = await scriptedTurn(host, { marketplace, plugin: 'p', server: 's', tools, unapproved });
    const sent = JSON.stringify(requests);
    const { targets, findings } = await gate({ cwd: folder(plugin) });

    const table = (judge) =>
      Object.fromEntries(fixtures.map((fixture, index) => [fixture.label, judge(fixture, index)]));
    const lines = plugin['hooks/hooks.json'].split('\n');
    const about = ({ id }) => findings.filter(({ line }) => lines[line - 1]?.includes(id));
    assert.deepEqual(
      table((fixture, index) => seenByUs(fixture, targets[0].hooks[index], about(fixture))),
      table((fixture) => seenByHost(fixture, runOf(fixture, events, fixtures), sent)),
    );
  });
}
