// Starts Claude Code and Codex against a scripted model, and reads what they say.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

export const CLAUDE_OUTPUT = ['--output-format', 'stream-json', '--verbose'];

export const claudeEnv = (url) => ({
  ...process.env,
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: 'dummy',
  ENABLE_TOOL_SEARCH: 'false',
  MCP_TIMEOUT: '120000',
});

/** Each is a line of config.toml, and a value for `-c`. */
export const codexSettings = (url) => [
  'model = "scripted"',
  'model_provider = "s"',
  `model_providers.s = { name = "s", base_url = "${url}/v1", wire_api = "responses" }`,
];

/** A program that speaks lines of JSON. `until` reads into `events` up to the one that passes a test, and gives that. */
export function converse(program, args, env) {
  const child = spawn(program, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const events = [];
  async function until(test) {
    while (!test(events.at(-1) ?? {})) {
      const { value, done } = await lines.next();
      if (done) throw new Error(`${program} ended after ${JSON.stringify(events.at(-1))}`);
      events.push(JSON.parse(value));
    }
    return events.at(-1);
  }
  return { child, events, until, send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`) };
}

export async function startCodex(program, args = []) {
  const codex = converse(program, ['app-server', ...args]);
  async function request(method, params) {
    codex.send({ id: method, method, params });
    const { result, error } = await codex.until(({ id }) => id === method);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  await request('initialize', { clientInfo: { name: 'test', version: '0' }, capabilities: { experimentalApi: true } });
  codex.send({ method: 'initialized' });
  return { ...codex, request };
}
