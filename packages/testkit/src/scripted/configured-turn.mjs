// Runs inside the hosts' sandbox: node configured-turn.mjs HOST PROGRAM TURN_JSON
// Prints `statuses`, what the host says of each server; `results`, the text that the model got for each call; and the
// command lines that were `running` before the host was killed, and that were `left` afterwards.
import { setTimeout as sleep } from 'node:timers/promises';
import { CLAUDE_OUTPUT, claudeEnv, codexSettings, converse, startCodex } from './clients.mjs';
import { scriptedModel } from './model.mjs';
import { otherProcesses, untilNoneLeft } from './processes.mjs';

const [host, program, given] = process.argv.slice(2);
const { cwd, servers, calls: labelled = {}, roots = [] } = JSON.parse(given);
const calls = Object.values(labelled);
const PROMPT = 'go';

const textOf = (content) => (typeof content === 'string' ? content : content.map(({ text }) => text).join('\n'));
const byLabel = (pairs) =>
  Object.fromEntries(
    Object.keys(labelled).map((label, index) => [label, textOf(new Map(pairs).get(`call_${index}`) ?? 'no result')]),
  );

async function claude() {
  const named = calls.map(({ server, tool, input }) => ({ name: `mcp__${server}__${tool}`, input }));
  const { url, requests } = await scriptedModel(named);
  const { child, send, until } = converse(
    program,
    [
      ...['-p', '--input-format', 'stream-json', ...CLAUDE_OUTPUT],
      ...['--allowedTools', servers.map((server) => `mcp__${server}`).join(',')],
      ...roots.flatMap((root) => ['--add-dir', root]),
    ],
    claudeEnv(url),
  );
  // This is what its /mcp screen shows.
  let statuses = {};
  for (let asked = 0; servers.some((name) => (statuses[name]?.status ?? 'pending') === 'pending'); asked++) {
    await sleep(100);
    send({ type: 'control_request', request_id: `${asked}`, request: { subtype: 'mcp_status' } });
    const { mcpServers } = (await until(({ response }) => response?.request_id === `${asked}`)).response.response;
    statuses = Object.fromEntries(mcpServers.map(({ name, status, error }) => [name, { status, error }]));
  }
  if (calls.length > 0) {
    send({ type: 'user', message: { role: 'user', content: PROMPT } });
    await until(({ type }) => type === 'result');
  }
  const blocks = requests.at(-1)?.messages.flatMap(({ content }) => content) ?? [];
  return { pids: [child.pid], statuses, results: byLabel(blocks.map((block) => [block.tool_use_id, block.content])) };
}

async function codex() {
  const named = calls.map(({ server, tool, input }) => ({ namespace: `mcp__${server}`, name: tool, input }));
  const { url, requests } = await scriptedModel(named);
  const settings = servers.flatMap((server) => [
    `mcp_servers.${server}.default_tools_approval_mode = "approve"`,
    `mcp_servers.${server}.startup_timeout_sec = 120`,
  ]);
  const flags = [...codexSettings(url), ...settings].flatMap((setting) => ['-c', setting]);
  const { child, events, until, request } = await startCodex(program, flags);
  const { thread } = await request('thread/start', { cwd });
  const settled = () =>
    events
      .filter(({ method, params }) => method === 'mcpServer/startupStatus/updated' && params.status !== 'starting')
      .map(({ params: { name, status, error } }) => [name, { status, error }]);
  await until(() => settled().length >= servers.length);
  if (calls.length > 0) {
    await request('turn/start', { threadId: thread.id, input: [{ type: 'text', text: PROMPT }] });
    await until(({ method }) => method === 'turn/completed');
  }
  const outputs = requests.at(-1)?.input.filter(({ type }) => type === 'function_call_output') ?? [];
  // npm's `codex` is a script, which starts the real program.
  const native = otherProcesses().filter(({ parent }) => parent === child.pid);
  return {
    pids: [...native.map(({ pid }) => pid), child.pid],
    statuses: Object.fromEntries(settled()),
    results: byLabel(outputs.map(({ call_id, output }) => [call_id, output])),
  };
}

process.chdir(cwd);
const { pids, ...seen } = await { claude, codex }[host]();
const commands = () => otherProcesses().map(({ command }) => command);
const running = commands();
for (const pid of pids) process.kill(pid, 'SIGKILL');
await untilNoneLeft();
process.stdout.write(JSON.stringify({ ...seen, running, left: commands() }), () => process.exit());
