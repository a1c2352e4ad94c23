// Serves faulty.mjs over Streamable HTTP on loopback and prints its URL. It takes the same arguments, the HTTP faults
// below, `--port=N`, `--stream` (reply with SSE) and `--oauth` (demand the bearer token `good-token`).
// With `--trace=FILE` it appends what it sends and receives to that file, as JSON lines.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const args = process.argv.slice(2);
const fault = (name) => args.includes(name);
const option = (name) => args.find((arg) => arg.startsWith(`--${name}=`))?.split('=')[1];
const modern = option('era') === 'modern';
const sessions = new Set();
const waiting = new Map();

const inner = spawn(process.execPath, [fileURLToPath(new URL('faulty.mjs', import.meta.url)), ...args], {
  stdio: ['pipe', 'pipe', 'inherit'],
});
inner.on('exit', (code) => process.exit(code ?? 1));
createInterface({ input: inner.stdout }).on('line', (line) => {
  const message = JSON.parse(line);
  const subscription = message.params?._meta?.['io.modelcontextprotocol/subscriptionId'];
  waiting.get(message.method ? subscription : message.id)?.(message);
});

const json = (response, status, body, headers) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
const refuse = (response, status, code, message) =>
  json(response, status, { jsonrpc: '2.0', id: null, error: { code, message } });

/** Answers and returns true unless the request may go on. */
function authorize(request, response) {
  if (request.url.startsWith('/.well-known/oauth-protected-resource')) {
    const servers = fault('resource-metadata') ? [] : [option('issuer') ?? origin];
    const path = fault('resource-metadata:resource') ? '/other' : '/mcp';
    const resource = fault('resource-metadata:no-resource') ? undefined : origin + path;
    return json(response, 200, { resource, authorization_servers: servers });
  }
  if (request.url === '/.well-known/oauth-authorization-server') {
    return json(response, 200, {
      issuer: fault('resource-metadata:issuer') ? `${origin}/other` : origin,
      code_challenge_methods_supported: [fault('resource-metadata:pkce') ? 'plain' : 'S256'],
    });
  }
  const token = request.headers.authorization;
  if (token === 'Bearer good-token' || (token && fault('token-check'))) return false;
  if (token && fault('token-check:status')) return json(response, 500, {});
  const scope = fault('auth-scope') ? '' : ', scope="notes"';
  const challenge = `Bearer resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"${scope}`;
  return json(response, 401, { error: 'invalid_token' }, { 'www-authenticate': challenge });
}

function checkModern({ method, headers }, response, message) {
  if (method !== 'POST') return response.writeHead(fault('modern-only-http') ? 200 : 405).end();
  const version = message.params?._meta?.['io.modelcontextprotocol/protocolVersion'];
  if (version === undefined) return false;
  const agrees = headers['mcp-method'] === message.method || fault('header-mismatch');
  const known = headers['mcp-protocol-version'] === version || fault('version-header');
  return agrees && known ? false : refuse(response, 400, -32020, 'Header mismatch');
}

function checkLegacy({ method, headers }, response, message) {
  if (message?.method === 'initialize') {
    if (fault('second-client:evicts')) sessions.clear();
    return fault('second-client') && sessions.size > 0 && refuse(response, 400, -32600, 'Already initialized');
  }
  const [session, version] = [headers['mcp-session-id'], headers['mcp-protocol-version']];
  if (!session) return refuse(response, 400, -32000, 'No session');
  if (!sessions.has(session)) return refuse(response, fault('session-lifecycle') ? 400 : 404, -32000, 'No session');
  if (version && !/^202[45]-/.test(version) && !fault('version-header')) {
    return refuse(response, 400, -32000, 'Unsupported version');
  }
  if (method === 'DELETE') return sessions.delete(session) && response.writeHead(200).end();
  if (method === 'GET') return fault('get-stream') ? json(response, 200, { ok: true }) : response.writeHead(405).end();
  return false;
}

function relay(response, request, message) {
  const headers = {};
  if (request.method === 'initialize' && !modern) {
    const id = fault('session-id') ? `a session ${randomUUID()}` : randomUUID();
    headers['mcp-session-id'] = fault('session-id:guessable') ? String(sessions.size + 1) : id;
    sessions.add(headers['mcp-session-id']);
  }
  const missing = fault('http-unknown-method') ? 200 : 404;
  const status = (modern && { '-32601': missing, '-32022': 400 }[message.error?.code]) || 200;
  if (modern && message.error?.message.includes('_meta')) return json(response, 400, message);
  if (status !== 200 || !(fault('--stream') || message.method)) {
    return json(response, status, message, {
      ...headers,
      ...(fault('http-reply') && { 'content-type': 'text/plain' }),
    });
  }
  if (!fault('sse-stream')) headers['x-accel-buffering'] = 'no';
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream', ...headers });
  response.write(`: a comment\r\nevent: message\r\ndata: ${JSON.stringify(message)}\r\n\r\n`);
  if (!message.method && !fault('sse-stream:open')) response.end();
}

const trace = (event) => option('trace') && appendFileSync(option('trace'), `${JSON.stringify(event)}\n`);

function traceExchange({ method, url, headers }, body, response) {
  const exchange = randomUUID();
  trace({ exchange, from: 'client', start: `${method} ${url}`, headers, body });
  let head;
  for (const name of ['writeHead', 'write', 'end']) {
    const original = response[name].bind(response);
    response[name] = (first, second) => {
      if (name === 'writeHead') head = { start: String(first), headers: second };
      else trace({ exchange, from: 'server', ...head, body: first });
      return original(first, second);
    };
  }
}

const server = createServer(async (request, response) => {
  const body = await text(request);
  traceExchange(request, body, response);
  const foreign = fault('origin:host-only') ? !origin.endsWith(request.headers.host) : request.headers.origin;
  if (foreign && !fault('origin')) return refuse(response, 403, -32000, 'Forbidden origin');
  if (fault('--oauth') && authorize(request, response)) return;
  if (request.url !== '/mcp') return response.writeHead(404).end();
  let message;
  try {
    message = request.method === 'POST' ? JSON.parse(body) : undefined;
  } catch {
    return refuse(response, 400, -32700, 'Parse error');
  }
  if (request.method === 'POST' && typeof message?.method !== 'string') {
    return refuse(response, 400, -32600, 'Invalid request');
  }
  if ((modern ? checkModern : checkLegacy)(request, response, message)) return;
  if (message.id !== undefined) waiting.set(message.id, (reply) => relay(response, message, reply));
  else if (fault('http-reply:notification')) json(response, 200, {});
  else response.writeHead(202).end();
  inner.stdin.write(`${body}\n`);
});

let origin;
server.listen(Number(option('port') ?? 0), fault('bind-address') ? '0.0.0.0' : '127.0.0.1', () => {
  origin = `http://127.0.0.1:${server.address().port}`;
  trace({ from: 'server', start: `listens on ${server.address().address}` });
  console.log(`${origin}/mcp`);
});
