import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** Starts a stdio server and shakes hands. Requests go one at a time, and `timeCall` gives the milliseconds of one. */
export async function connect([command, ...args], options) {
  const server = spawn(command, args, { ...options, stdio: ['pipe', 'pipe', 'ignore'] });
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let id = 0;
  async function request(method, params) {
    send({ id: ++id, method, params });
    const { value = '{}' } = await lines.next();
    const reply = JSON.parse(value);
    // A call that fails early would look fast.
    if (reply.id !== id || !reply.result || reply.result.isError) throw new Error(`${method} gave ${value}`);
  }
  const clientInfo = { name: 'bench', version: '1' };
  await request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  send({ method: 'notifications/initialized' });
  await request('tools/list');
  return {
    pid: server.pid,
    async timeCall(name) {
      const began = performance.now();
      await request('tools/call', { name, arguments: {} });
      return performance.now() - began;
    },
    close() {
      server.stdin.end();
      return once(server, 'close');
    },
  };
}
