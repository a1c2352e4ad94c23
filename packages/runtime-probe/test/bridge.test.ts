import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import { LIMITS } from '@plugproof/core';
import { bridgeHttp } from '../src/internal.ts';
import { _meta, event, host, scripted } from './bridged.ts';

const is = (method) => (message) => message.method === method;
const posted = ({ seen }, session) =>
  seen.items.filter((each) => each.verb === 'POST' && each.session === session).map(({ method }) => method);
const cancel = (requestId) => ({ method: 'notifications/cancelled', params: { requestId } });

describe('messages', { concurrency: true }, () => {
  test('bytes pass unchanged, one message a line, and large ids stay apart', async (t) => {
    const [a, b] = ['9007199254740993', '9007199254740995'];
    const server = await scripted(t, ({ method, body, response, json, reply }) => {
      if (method === 'echo') return response.end(`{"jsonrpc":"2.0",\r\n"result":${body},"id":${a}}\n`);
      return method === 'rounds' ? reply({}) : json(400, { jsonrpc: '2.0', error: { code: 7, message: 'No' } });
    });
    const { stdin, lines, ended } = await host(t, server.url);
    const echo = `{"params":{"id":1.0,"s":"\\"},é"}, "id":${a},"method":"echo"}`;
    stdin.end(`[${echo},{"id":${b},"method":"rounds"}]\n\n{"id":1${a},"method":"refuses"}`);
    await ended;
    assert.deepEqual(lines.sort(), [
      `{"jsonrpc":"2.0",  "result":${echo},"id":${a}}`,
      `{"jsonrpc":"2.0","id":1${a},"error":{"code":7,"message":"${server.url} answered HTTP 400: No"}}`,
      `{"jsonrpc":"2.0","id":${b},"result":{}}`,
    ]);
  });

  test('a line that is no message is answered, and not sent', async (t) => {
    const server = await scripted(t);
    const { stdin, got, ended } = await host(t, server.url);
    stdin.end('oops\n[]\n{"id":3}\n');
    await ended;
    const answers = got.items.map(({ id, error }) => `${id} ${error.code}`);
    assert.deepEqual([answers, server.seen.items], [['null -32700', 'null -32600', '3 -32600'], []]);
  });

  test('each way of failing gives one error that names its cause and no secret', async (t) => {
    const other = await scripted(t);
    const quoting = ({ headers, url, session }) => `${headers['x-key']} ${url} ${session}`;
    const ways = {
      401: [(x) => x.json(401, { jsonrpc: '2.0', id: x.id, error: { code: 1, message: 'x' } }), /credentials were ref/],
      403: [(x) => x.json(403, {}), /credentials were refused/],
      text: [(x) => x.response.writeHead(502).end(`Bad\n${quoting(x)}`), /HTTP 502: Bad/],
      rpc: [(x) => x.json(500, { id: x.id, error: { code: 1, message: quoting(x), data: [quoting(x)] } }), /HTTP 500/],
      page: [(x) => x.response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'), /a web page/],
      accepted: [(x) => x.response.writeHead(202).end(), /HTTP 202 with no body/],
      reset: [(x) => x.socket.destroy(), /connection was closed/],
      ended: [(x) => x.stream().end(), /closed before the reply/],
      large: [(x) => x.stream().end(`data: ${'x'.repeat(LIMITS.lineBytes)}\n\n`), /longer than the limit/],
      away: [(x) => x.response.writeHead(307, { location: other.url }).end(), /another origin/],
      twice: [(x) => x.stream().end(event({ id: null, error: { code: 1, message: 'Once' } }).repeat(2)), /^Once$/],
    };
    const server = await scripted(t, (exchange) => ways[exchange.method]?.[0](exchange));
    const url = `${server.url}?tenant=in-the-query`;
    const { greet, ask, lines, close, ended } = await host(t, { url, headers: { 'X-Key': 'in-a-header' } });
    await greet();
    for (const [method, [, cause]] of Object.entries(ways)) assert.match((await ask(method)).error.message, cause);
    await Promise.all([close(), ended]);
    assert.doesNotMatch(lines.join(), /in-a-header|in-the-query|session-1/);
    assert.deepEqual(posted(server, 'session-1').slice(1), Object.keys(ways));
    assert.deepEqual([lines.length, other.seen.items], [Object.keys(ways).length + 1, []]);
  });

  test('a host that does not read holds the server back, and is held back itself', async (t) => {
    const flood = event({ method: 'log', params: { text: 'x'.repeat(8000) } }).repeat(500);
    const server = await scripted(t, ({ stream }) => stream(flood));
    const { stdin, stdout, close } = await bridgeHttp({ url: server.url });
    t.after(close);
    stdin.write('{"id":1,"method":"flood"}\n');
    while (stdout.readableLength < stdout.readableHighWaterMark) await turn();
    stdin.write('\n');
    for (let round = 0; round < 100; round++) await turn();
    assert.deepEqual([stdout.readableLength < 1_000_000, stdin.writableLength], [true, 1]);
    let count = 0;
    for await (const chunk of stdout) {
      count += String(chunk).split('\n').length - 1;
      if (count === 500) break;
    }
  });
});

describe('a session', { concurrency: true }, () => {
  test('begins in order, goes on side by side over kept connections, and ends with DELETE', async (t) => {
    const server = await scripted(t, ({ method }) => method === 'slow');
    const { greet, ask, stdin, ended } = await host(t, server.url);
    void greet();
    const slow = ask('slow');
    for (let round = 0; round < 20; round++) await ask('quick');
    const held = await server.seen.until(is('slow'));
    stdin.end();
    held.reply({});
    await ended;
    const [first, second, ...rest] = server.seen.items;
    assert.deepEqual(
      [first.method, second.method, rest.at(-1).verb],
      ['initialize', 'notifications/initialized', 'DELETE'],
    );
    const headers = new Set([second, ...rest].map((x) => `${x.session} ${x.headers['mcp-protocol-version']}`));
    assert.deepEqual([[...headers], (await slow).result], [['session-1 2025-06-18'], {}]);
    assert.ok(new Set(server.seen.items.map(({ socket }) => socket)).size <= 3);
  });

  for (const status of [404, 400]) {
    test(`that is forgotten (${status}) is opened again once, with its settings`, async (t) => {
      const server = await scripted(t, ({ method, session, response }, sessions) => {
        if (method === 'bad') return response.writeHead(400).end();
        return session && !sessions.has(session) && response.writeHead(status).end();
      });
      const { greet, ask, got, notices } = await host(t, server.url);
      await greet();
      assert.ok((await ask('bad')).error);
      for (const uri of ['a:', 'b:']) await ask('resources/subscribe', { uri });
      await ask('resources/unsubscribe', { uri: 'a:' });
      server.sessions.clear();
      for (const { result } of await Promise.all([ask('call'), ask('call')])) assert.ok(result);
      assert.deepEqual(posted(server, 'session-2'), [
        'notifications/initialized',
        'resources/subscribe',
        'call',
        'call',
      ]);
      assert.deepEqual([server.sessions.size, got.items.length, notices.items.length], [1, 7, 1]);
    });
  }

  test('takes up a reply after the last whole event, and never sends its request twice', async (t) => {
    const server = await scripted(t, ({ method, headers, stream, response }) => {
      if (method === 'cut') return stream('retry: 1\nid: a\ndata:\n\nid: b\ndata: {"jsonr').end();
      if (method === 'lost') return stream('retry: 1\nid: z\ndata:\n\n').end();
      if (headers['last-event-id'] === 'a') return stream(event({ id: 2, result: {} }, 'b'));
      return headers['last-event-id'] && response.writeHead(404).end();
    });
    const { greet, ask } = await host(t, server.url);
    await greet();
    assert.deepEqual((await ask('cut')).result, {});
    await (await server.seen.until(({ headers }) => headers['last-event-id'])).closed;
    assert.match((await ask('lost')).error.message, /could not be resumed/);
    assert.deepEqual(posted(server, 'session-1'), ['notifications/initialized', 'cut', 'lost']);
  });

  test('listens again after a break, and in a new session while the host is silent', async (t) => {
    const server = await scripted(t, ({ verb, headers, session, stream }, sessions) => {
      if (verb !== 'GET' || !sessions.has(session)) return false;
      if (session === 'session-2') return stream(event({ method: 'new' }));
      if (headers['last-event-id'] !== 'a') return stream(`retry: 1\n${event({ method: 'first' }, 'a')}`).end();
      sessions.clear();
      return stream(event({ id: 0, method: 'roots/list' })).end();
    });
    const { greet, got } = await host(t, server.url);
    await greet();
    await got.until(is('new'));
    const heard = got.items.flatMap(({ method }) => method ?? []);
    assert.deepEqual(heard, ['first', 'roots/list', 'notifications/cancelled', 'new']);
  });

  test('is told of a cancellation, unless it never got the request', async (t) => {
    const server = await scripted(t, ({ method }) => method === 'slow');
    const { greet, send, ask, got } = await host(t, server.url);
    void greet();
    for (const message of [{ id: 'a', method: 'unsent' }, cancel('a'), { id: 'b', method: 'slow' }]) send(message);
    const slow = await server.seen.until(is('slow'));
    send(cancel('b'));
    await Promise.all([slow.closed, server.seen.until(is('notifications/cancelled'))]);
    await ask('ping');
    assert.deepEqual(posted(server, 'session-1').slice(1), ['slow', 'notifications/cancelled', 'ping']);
    assert.equal(got.items.length, 2);
  });

  test('over HTTP+SSE fails what was waiting when its stream ends, and is opened again', async (t) => {
    const streams = [];
    const server = await scripted(t, ({ verb, url, id, method, stream, response }) => {
      if (verb === 'GET') return streams.push(stream('event: endpoint\ndata: /messages\n\n'));
      response.writeHead(url === '/messages' ? 202 : 405).end();
      if (method === 'dies') streams.at(-1).end();
      else if (id !== undefined) streams.at(-1)?.write(event({ id, result: {} }));
      return true;
    });
    const { greet, ask } = await host(t, server.url);
    await greet();
    assert.match((await ask('dies')).error.message, /closed before the reply/);
    assert.deepEqual((await ask('call')).result, {});
    assert.deepEqual(posted(server).slice(-3), ['initialize', 'notifications/initialized', 'call']);
  });
});

describe('stateless requests', { concurrency: true }, () => {
  test('repeat the arguments that a list has marked', async (t) => {
    const inputSchema = { properties: { n: { type: 'integer', 'x-mcp-header': 'N' } } };
    const server = await scripted(t, ({ reply }) => reply({ tools: [{ name: 'é', inputSchema }] }));
    const { ask } = await host(t, server.url);
    await ask('tools/list', { _meta });
    await ask('tools/call', { name: 'é', arguments: { n: 7 }, _meta });
    const { headers } = server.seen.items[1];
    assert.deepEqual([headers['mcp-name'], headers['mcp-param-n']], ['=?base64?w6k=?=', '7']);
  });

  test('a subscription is renewed when it is cut, and cancelled by closing it', async (t) => {
    const acknowledged = 'notifications/subscriptions/acknowledged';
    const server = await scripted(t, ({ stream }) => {
      const response = stream(event({ method: acknowledged }));
      return server.seen.items.length === 1 ? response.end() : response.write(event({ method: 'changed' })) || true;
    });
    const { send, got, stdin, ended } = await host(t, server.url);
    send({ id: 1, method: 'subscriptions/listen', params: { _meta } });
    await got.until(is('changed'));
    send(cancel(1));
    await server.seen.items[1].closed;
    stdin.end();
    await ended;
    assert.deepEqual([got.items.map(({ method }) => method), server.seen.items.length], [[acknowledged, 'changed'], 2]);
  });
});
