import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { tools } from './tools.mjs';

const { name, version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
const REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

const failure = (code, message) => ({ error: { code, message } });
const text = (value, isError = false) => ({ result: { content: [{ type: 'text', text: value }], isError } });

function answer(method, params) {
  switch (method) {
    case 'initialize': {
      const protocolVersion = REVISIONS.find((revision) => revision === params.protocolVersion) ?? REVISIONS[0];
      return { result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name, version } } };
    }
    case 'ping':
      return { result: {} };
    case 'tools/list':
      return params.cursor === undefined ? { result: { tools } } : failure(-32602, 'Invalid cursor');
    case 'tools/call': {
      const tool = tools.find((each) => each.name === params.name);
      if (!tool) return failure(-32602, `Unknown tool: ${params.name}`);
      const missing = tool.inputSchema.required.find((key) => typeof params.arguments?.[key] !== 'string');
      return missing ? text(`${missing} must be a string`, true) : text(tool.run(params.arguments));
    }
    default:
      return failure(-32601, 'Method not found');
  }
}

const send = (id, reply) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...reply })}\n`);

for await (const line of createInterface({ input: process.stdin })) {
  let message;
  try {
    message = JSON.parse(line);
  } catch {
    send(null, failure(-32700, 'Parse error'));
    continue;
  }
  if (typeof message?.method !== 'string') send(message?.id ?? null, failure(-32600, 'Invalid request'));
  else if (message.id !== undefined) send(message.id, answer(message.method, message.params ?? {}));
}
