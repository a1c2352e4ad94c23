// Runs inside the hosts' sandbox, where the model's port can be reached: node turn.mjs HOST PROGRAM TURN_JSON
import { execFileSync, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { CLAUDE_OUTPUT, claudeEnv, codexSettings, startCodex } from './clients.mjs';
import { scriptedModel } from './model.mjs';

const [host, program, given] = process.argv.slice(2);
const { marketplace, plugin, server, tools, unapproved = [] } = JSON.parse(given);
const PROMPT = 'go';

async function claude() {
  const nameOf = (tool) => `mcp__plugin_${plugin}_${server}__${tool}`;
  const { url, requests } = await scriptedModel(tools.map((tool) => ({ name: nameOf(tool), input: {} })));
  const allowed = tools.filter((tool) => !unapproved.includes(tool)).map(nameOf);
  const args = ['-p', PROMPT, '--plugin-dir', `${marketplace}/${plugin}`, '--allowedTools', allowed.join(',')];
  const child = spawn(program, [...args, ...CLAUDE_OUTPUT, '--include-hook-events'], {
    env: claudeEnv(url),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const events = [];
  for await (const line of createInterface({ input: child.stdout })) events.push(JSON.parse(line));
  return { events, requests };
}

async function codex() {
  const { url, requests } = await scriptedModel(
    tools.map((name) => ({ namespace: `mcp__${server}`, name, input: {} })),
  );
  writeFileSync(`${process.env.HOME}/.codex/config.toml`, `${codexSettings(url).join('\n')}\n`);
  execFileSync(program, ['plugin', 'marketplace', 'add', marketplace]);
  execFileSync(program, ['plugin', 'add', `${plugin}@local`]);

  const { events, until, request } = await startCodex(program);
  // Codex skips, without a word, each hook that the user has not approved.
  const { data } = await request('hooks/list', { cwds: [process.cwd()] });
  const trusted = Object.fromEntries(data[0].hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
  const approved = { [`${plugin}@local`]: { mcp_servers: { [server]: { default_tools_approval_mode: 'approve' } } } };
  const edit = (keyPath, value) => ({ keyPath, value, mergeStrategy: 'upsert' });
  await request('config/batchWrite', { edits: [edit('hooks.state', trusted), edit('plugins', approved)] });
  const { thread } = await request('thread/start', { cwd: process.cwd() });
  await until(({ method, params }) => method === 'mcpServer/startupStatus/updated' && params.status !== 'starting');
  await request('turn/start', { threadId: thread.id, input: [{ type: 'text', text: PROMPT }] });
  await until(({ method }) => method === 'turn/completed');
  return { events, requests };
}

process.stdout.write(JSON.stringify(await { claude, codex }[host]()), () => process.exit());
