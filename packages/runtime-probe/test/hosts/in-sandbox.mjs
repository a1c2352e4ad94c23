// Runs inside the hosts' sandbox: node in-sandbox.mjs HOST PROGRAM SERVERS_JSON
// It starts the HTTP servers, has a scripted model call `echo` on every server, and prints for each server the tools that
// the model was offered and the result that it got.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { scriptedModel } from '../../../testkit/src/scripted/model.mjs';

const WAIT_SECONDS = 40;
const [host, program, given] = process.argv.slice(2);
const servers = JSON.parse(given);

/** How each host's API names a call, the tools of a server, and the result of a call. */
const { callTo, toolsOf, resultOf } = {
  claude: {
    callTo: (server) => ({ name: `mcp__${server}__echo` }),
    toolsOf: ({ tools }, server) => tools.flatMap(({ name }) => name.split(`mcp__${server}__`).slice(1)),
    resultOf: ({ messages }, id) =>
      messages.flatMap(({ content }) => content).find(({ tool_use_id }) => tool_use_id === id)?.content,
  },
  codex: {
    callTo: (server) => ({ namespace: `mcp__${server}`, name: 'echo' }),
    toolsOf: ({ tools }, server) => tools.find(({ name }) => name === `mcp__${server}`)?.tools.map(({ name }) => name),
    resultOf: ({ input }, id) => input.findLast(({ call_id }) => call_id === id)?.output,
  },
}[host];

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

const names = Object.keys(servers);
const { url, requests } = await scriptedModel(names.map((name) => ({ ...callTo(name), input: { text: 'example' } })));
const entries = await Promise.all(names.map(async (name) => [name, await entryOf(servers[name])]));
const { args, env } = SETUPS[host](url, entries);
await once(spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', 2, 2] }), 'exit');
const seen = names.map((name, index) => ({
  tools: toolsOf(requests[0], name) ?? [],
  result: JSON.stringify(resultOf(requests.at(-1), `call_${index}`)),
}));
process.stdout.write(JSON.stringify(seen), () => process.exit());
