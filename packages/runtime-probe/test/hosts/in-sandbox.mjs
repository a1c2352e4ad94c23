// Runs inside the hosts' sandbox: node in-sandbox.mjs HOST PROGRAM SERVERS_JSON
// It starts the HTTP servers and a scripted model, lets the host call `echo` on every server that it loaded, and prints
// for each server the tools that the model was offered and the result that it got.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const WAIT_SECONDS = 40;
const [host, program, given] = process.argv.slice(2);
const servers = JSON.parse(given);
const seen = Object.fromEntries(Object.keys(servers).map((name) => [name, { tools: [] }]));
const ARGUMENTS = JSON.stringify({ text: 'example' });

/** Each gives the events that answer one request to the model. */
const MODELS = {
  claude({ tools = [], messages }) {
    const results = messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result');
    for (const { tool_use_id: server, content } of results) seen[server].result = JSON.stringify(content);
    const offered = tools.map(({ name }) => name.split('__')).filter(([, server]) => seen[server]);
    const calls = results.length > 0 ? [] : noteOffered(offered);
    const blocks = calls.map((server) => [
      { type: 'tool_use', id: server, name: `mcp__${server}__echo`, input: {} },
      { type: 'input_json_delta', partial_json: ARGUMENTS },
    ]);
    if (calls.length === 0)
      blocks.push([
        { type: 'text', text: '' },
        { type: 'text_delta', text: 'Done.' },
      ]);
    const usage = { input_tokens: 1, output_tokens: 1 };
    return [
      { type: 'message_start', message: { id: `m${messages.length}`, role: 'assistant', content: [], usage } },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
  codex({ tools = [], input }) {
    const results = input.filter(({ type }) => type === 'function_call_output');
    for (const { call_id: server, output } of results) seen[server].result = JSON.stringify(output);
    const offered = tools
      .flatMap((space) => space.tools?.map(({ name }) => [...space.name.split('__'), name]) ?? [])
      .filter(([, server]) => seen[server]);
    const items = (results.length > 0 ? [] : noteOffered(offered)).map((server) => ({
      type: 'function_call',
      call_id: server,
      namespace: `mcp__${server}`,
      name: 'echo',
      arguments: ARGUMENTS,
    }));
    if (items.length === 0)
      items.push({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] });
    return [
      { type: 'response.created', response: { id: 'r' } },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id: 'r' } },
    ];
  },
};

/** Records the tools, and gives the servers that have `echo`. */
function noteOffered(offered) {
  for (const [, server, tool] of offered) seen[server].tools.push(tool);
  return offered.filter(([, , tool]) => tool === 'echo').map(([, server]) => server);
}

/** Each configures its host, and gives its arguments and environment. */
const SETUPS = {
  claude(model, entries) {
    const typed = entries.map(([name, entry]) => [name, { type: entry.url ? 'http' : 'stdio', ...entry }]);
    writeFileSync('servers.json', JSON.stringify({ mcpServers: Object.fromEntries(typed) }));
    const allowed = entries.map(([name]) => `mcp__${name}`).join(',');
    const waitMs = String(WAIT_SECONDS * 1000);
    return {
      args: ['-p', 'go', '--mcp-config', 'servers.json', '--allowedTools', allowed],
      env: {
        ANTHROPIC_BASE_URL: model,
        ANTHROPIC_API_KEY: 'dummy',
        ENABLE_TOOL_SEARCH: 'false',
        MCP_TIMEOUT: waitMs,
        MCP_TOOL_TIMEOUT: waitMs,
      },
    };
  },
  codex(model, entries) {
    const tables = entries.map(
      ([name, { url, command, args }]) => `[mcp_servers.${name}]
${url ? `url = "${url}"` : `command = "${command}"\nargs = ${JSON.stringify(args)}`}
default_tools_approval_mode = "approve"
startup_timeout_sec = ${WAIT_SECONDS}
tool_timeout_sec = ${WAIT_SECONDS}`,
    );
    const settings = `model = "scripted"
model_provider = "s"
model_providers.s = { name = "s", base_url = "${model}/v1", wire_api = "responses" }`;
    writeFileSync(`${process.env.HOME}/.codex/config.toml`, [settings, ...tables].join('\n'));
    return { args: ['exec', '--skip-git-repo-check', 'go'] };
  },
};

async function entryOf({ http, args }) {
  if (!http) return { command: process.execPath, args };
  const [url] = await once(spawn(process.execPath, args).stdout, 'data');
  return { url: String(url).trim() };
}

const model = createServer(async (request, response) => {
  if (!/^\/v1\/(?:messages|responses)(?:\?|$)/.test(request.url)) return response.writeHead(404).end();
  const events = MODELS[host](await json(request));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
});
await once(model.listen(0, '127.0.0.1'), 'listening');
const entries = await Promise.all(Object.entries(servers).map(async ([name, one]) => [name, await entryOf(one)]));
const { args, env } = SETUPS[host](`http://127.0.0.1:${model.address().port}`, entries);
await once(spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', 2, 2] }), 'exit');
process.stdout.write(JSON.stringify(seen), () => process.exit());
