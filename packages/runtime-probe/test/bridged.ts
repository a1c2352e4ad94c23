import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { bridgeHttp, META, MODERN, NEWEST_LEGACY } from '../src/internal.ts';
import { listen } from './servers.ts';

export const _meta = { [META.version]: MODERN, [META.capabilities]: {} };
export const GREETING = { protocolVersion: NEWEST_LEGACY, capabilities: {}, clientInfo: { name: 'a', version: '1' } };

/** A list that can be waited on for an item, past or future. */
function log() {
  const changes = new EventEmitter().setMaxListeners(0);
  const items = [];
  const add = (item) => void changes.emit('item', items.push(item));
  const until = async (matches) => {
    while (!items.some(matches)) await once(changes, 'item');
    return items.find(matches);
  };
  return { items, add, until };
}

/** A host in front of a bridge. */
export async function host(t, endpoint, options = {}) {
  const [got, notices, lines] = [log(), log(), []];
  const bridge = await bridgeHttp(typeof endpoint === 'string' ? { url: endpoint } : endpoint, {
    onNotice: notices.add,
    ...options,
  });
  t.after(bridge.close);
  const reader = createInterface({ input: bridge.stdout }).on('line', (line) => {
    lines.push(line);
    got.add(JSON.parse(line));
  });
  let ids = 0;
  const send = (message) => bridge.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const ask = (method, params, id = ++ids) => {
    send({ id, method, params });
    return got.until((message) => message.id === id && !message.method);
  };
  const greet = () => {
    const reply = ask('initialize', GREETING);
    send({ method: 'notifications/initialized' });
    return reply;
  };
  return { ...bridge, got, notices, lines, send, ask, greet, ended: once(reader, 'close') };
}

/** A server whose `handle` answers what the test is about. What it leaves (by returning false) gets the usual answer. */
export async function scripted(t, handle = () => false) {
  const seen = log();
  const sessions = new Set();
  let opened = 0;
  const origin = await listen(t, async (request, response) => {
    const body = await text(request);
    const message = body ? JSON.parse(body) : {};
    const exchange = {
      ...message,
      verb: request.method,
      headers: request.headers,
      session: request.headers['mcp-session-id'],
      socket: request.socket,
      closed: new Promise((resolve) => response.once('close', resolve)),
      url: request.url,
      body,
      response,
      json: (status, value, headers) =>
        response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value)),
      reply: (result, headers) => exchange.json(200, { jsonrpc: '2.0', id: message.id, result }, headers),
      stream(start = ': open\n\n') {
        response.writeHead(200, { 'content-type': 'text/event-stream' }).write(start);
        return response;
      },
    };
    seen.add(exchange);
    if (handle(exchange, sessions)) return;
    if (message.method === 'initialize') {
      const session = `session-${++opened}`;
      sessions.add(session);
      exchange.reply({ protocolVersion: '2025-06-18' }, { 'mcp-session-id': session });
    } else if (exchange.session && !sessions.has(exchange.session)) response.writeHead(404).end();
    else if (request.method === 'GET') response.writeHead(405).end();
    else if (message.method && 'id' in message) exchange.reply({});
    else response.writeHead(202).end();
  });
  return { url: `${origin}/mcp`, seen, sessions };
}

export const event = (message, id) =>
  `${id ? `id: ${id}\n` : ''}data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;
