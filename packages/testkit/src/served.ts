import { createInterface } from 'node:readline';
import { startCli } from './cli.ts';

/**
 * A host for `plugproof serve NAME`, which sends and shows raw messages. `request` gives the whole reply. `answers` maps
 * a method to the result that the host gives when the server asks. `close` ends the input, and gives the CLI's result.
 */
export function served(name, { args = [], answers = {}, ...options } = {}) {
  const { child, done } = startCli(['serve', name, ...args], { ...options, stdio: 'pipe' });
  const received = [];
  const waiting = new Map();
  const write = (message) => child.stdin.write(`${typeof message === 'string' ? message : JSON.stringify(message)}\n`);
  const send = (message) => write({ jsonrpc: '2.0', ...message });
  child.stdin.on('error', () => {});
  createInterface({ input: child.stdout }).on('line', (line) => {
    for (const message of [JSON.parse(line)].flat()) {
      received.push(message);
      if (message.method && message.id !== undefined) send({ id: message.id, result: answers[message.method] });
      else waiting.get(message.id)?.(message);
    }
  });
  const ended = done.then(({ code, stderr }) => ({
    error: { message: `serve exited with ${code} and no reply: ${stderr}` },
  }));
  const request = (method, params, id = waiting.size + 1) => {
    send({ id, method, params });
    return Promise.race([new Promise((resolve) => waiting.set(id, resolve)), ended]);
  };
  return {
    child,
    done,
    received,
    write,
    send,
    request,
    async initialize(capabilities = {}) {
      const clientInfo = { name: 'test', version: '0' };
      const reply = await request('initialize', { protocolVersion: '2025-06-18', capabilities, clientInfo });
      send({ method: 'notifications/initialized' });
      return reply;
    },
    tools: async () => (await request('tools/list')).result.tools.map((tool) => tool.name),
    /** The text of the result, or `error: MESSAGE`. */
    async call(tool, given = {}) {
      const { result, error } = await request('tools/call', { name: tool, arguments: given });
      return error ? `error: ${error.message}` : result.content.map(({ text }) => text).join('\n');
    },
    close() {
      child.stdin.end();
      return done;
    },
  };
}
