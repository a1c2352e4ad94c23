import assert from 'node:assert/strict';
import { request } from 'node:http';
import { connect } from 'node:net';
import { json, text } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { constants, createGzip } from 'node:zlib';
import { whyUnreachable } from '../src/http/unreachable.ts';
import { guardedFetch, openClient, probe } from '../src/index.ts';
import { listen, row, serve, tripped } from './servers.ts';

const portOf = (url) => Number(new URL(url).port);

/** A made-up network: names resolve as the table says, and every connection ends at the test's own server. */
function network(origin, table) {
  const dialled = [];
  const dial = async (address) => {
    dialled.push(address);
    return connect(portOf(origin), '127.0.0.1');
  };
  return { dialled, dial, resolve: async (host) => [table[host]].flat() };
}

describe('guardedFetch', () => {
  const PUBLIC = '93.184.216.34';
  const site = (t) =>
    listen(t, (request, response) => {
      const to = new URL(request.url, 'http://x').searchParams.get('to');
      if (to) response.writeHead(302, { location: to === 'self' ? request.url : to }).end();
      else if (request.url !== '/hang') response.end(JSON.stringify(request.headers));
    });

  test('follows a redirect within the origin, and looks the name up once', async (t) => {
    const { dial, dialled } = network(await site(t), {});
    const answers = [[PUBLIC], ['10.0.0.1']];
    const fetched = await guardedFetch('http://a.test/?to=/next', {
      dial,
      resolve: async () => answers.shift(),
      typed: false,
    });
    assert.deepEqual([fetched.status, fetched.url, dialled], [200, 'http://a.test/next', [PUBLIC, PUBLIC]]);
  });

  test('goes to another origin only when allowed, and without the headers', async (t) => {
    const net = network(await site(t), { 'a.test': PUBLIC, 'b.test': '93.184.216.35' });
    const options = { ...net, headers: { 'X-Key': 'a-secret' } };
    for (const to of ['http://b.test/', 'http://a.test:81/', 'file:///etc/hosts']) {
      await assert.rejects(guardedFetch(`http://a.test/?to=${to}`, options), { code: 'refused' });
    }
    assert.deepEqual(new Set(net.dialled), new Set([PUBLIC]));
    const { body } = await guardedFetch('http://a.test/?to=http://b.test/', { ...options, allowHosts: ['b.test'] });
    assert.deepEqual([JSON.parse(body).host, JSON.parse(body)['x-key']], ['b.test', undefined]);
  });

  test('an allowed name may not stand for a private address', async (t) => {
    const origin = await site(t);
    const hidden = [
      '127.0.0.1',
      '10.1.2.3',
      '169.254.1.1',
      '100.64.0.1',
      '0.0.0.0',
      '::1',
      '::ffff:10.0.0.1',
      'fd00::1',
      '64:ff9b::a00:1',
      '::a00:1',
      [PUBLIC, '192.168.0.1'],
    ];
    for (const address of hidden) {
      const net = network(origin, { 'a.test': PUBLIC, 'b.test': address });
      const options = { ...net, allowHosts: ['b.test'] };
      await assert.rejects(
        guardedFetch('http://a.test/?to=http://b.test/', options),
        { code: 'refused' },
        String(address),
      );
      await assert.rejects(guardedFetch('http://b.test/', { ...options, typed: false }), { code: 'refused' });
      assert.deepEqual(net.dialled, [PUBLIC]);
    }
  });

  test('a private address is reached when it was typed or named', async (t) => {
    const net = network(await site(t), { 'b.test': '10.1.2.3', localhost: '127.0.0.1' });
    for (const [url, options] of [
      ['http://b.test/', {}],
      ['http://b.test/', { typed: false, allowHosts: ['b.test', '10.1.2.3:80'] }],
      ['http://localhost:81/', { typed: false, allowHosts: ['localhost:81'] }],
    ]) {
      assert.equal((await guardedFetch(url, { ...net, ...options })).status, 200);
    }
  });

  test('is bounded in size, redirects and time', async (t) => {
    const origin = await site(t);
    await assert.rejects(guardedFetch(origin, { maxBytes: 10 }), { code: 'limit' });
    await assert.rejects(guardedFetch(`${origin}/?to=self`), { code: 'unavailable', message: /more than 5 times/ });
    await assert.rejects(guardedFetch(`${origin}/hang`, { timeoutMs: 100 }), { code: 'unavailable' });
    await assert.rejects(guardedFetch(`${origin}/hang`, { signal: AbortSignal.timeout(50) }), { code: 'aborted' });
    await assert.rejects(guardedFetch('ftp://a.test/'), { code: 'usage' });
  });
});

describe('probing a URL', { concurrency: 4 }, () => {
  test('a 401 is a failure, and its metadata is still checked', async (t) => {
    const good = await probe({ url: await serve(t, 'faulty-http.mjs', ['--oauth']) });
    assert.deepEqual([good.failure.kind, good.connected, good.violations], ['unauthorized', false, []]);
    assert.deepEqual(
      ['resource-metadata', 'token-check'].map((id) => row(good, id).status),
      ['pass', 'pass'],
    );
    const bad = await probe({ url: await serve(t, 'faulty-http.mjs', ['--oauth', 'resource-metadata']) });
    assert.deepEqual(tripped(bad), ['error resource-metadata']);
  });

  test('a plain API key is not held to OAuth, and is never recorded', async (t) => {
    const url = await listen(t, (request, response) =>
      response
        .writeHead(401, { 'www-authenticate': 'Bearer' })
        .end(`Bad key: ${request.headers.authorization?.slice(7)}`),
    );
    const lines = [];
    const headers = { Authorization: 'Bearer plain-words-key' };
    const observation = await probe(
      { url: `${url}/?key=in-the-query`, headers },
      { onTranscript: (_, line) => lines.push(line) },
    );
    assert.deepEqual([observation.failure.kind, observation.violations], ['unauthorized', []]);
    assert.doesNotMatch(JSON.stringify([observation, lines]), /plain-words-key|in-the-query/);
  });

  test('nothing that a server names leads to another origin unasked', async (t) => {
    let visits = 0;
    const other = await listen(t, (_request, response) => response.end(String(++visits)));
    const redirecting = await listen(t, (_request, response) => response.writeHead(307, { location: other }).end());
    const naming = await listen(t, (_request, response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(`event: endpoint\ndata: ${other}/m\n\n`),
    );
    for (const endpoint of [{ url: redirecting }, { url: naming, transport: 'sse' }]) {
      const { failure } = await probe(endpoint);
      assert.equal(failure.kind, 'unreachable');
      assert.match(failure.message, /another origin.*--allow-host/);
    }
    const observation = await probe({ url: await serve(t, 'faulty-http.mjs', ['--oauth', `--issuer=${other}`]) });
    assert.match(row(observation, 'resource-metadata').reason, /was not asked/);
    assert.equal(visits, 0);
  });

  for (const status of [200, 404, 503]) {
    test(`a web page with status ${status} is no MCP server`, async (t) => {
      const url = await listen(t, (_request, response) =>
        response.writeHead(status, { 'content-type': 'text/html' }).end('<p>'),
      );
      const { failure, violations } = await probe({ url });
      assert.deepEqual([failure.kind, violations], ['unreachable', []]);
      assert.match(failure.message, /^no MCP server answers/);
    });
  }

  test('a sandboxed server is dialled until it listens, or until it exits', async (t) => {
    const port = portOf(await serve(t, 'faulty-http.mjs'));
    let refusals = 6;
    const refuse = () => Promise.reject(new Error('not yet'));
    const dial = async () => (refusals-- > 0 ? refuse() : connect(port, '127.0.0.1'));
    const observation = await probe({ url: 'http://localhost:3000/mcp', dial });
    assert.deepEqual([observation.failure, observation.violations], [undefined, []]);
    const exited = Promise.resolve({ code: 3, signal: null });
    const { failure } = await probe({ url: 'http://localhost:3000/mcp', dial: refuse, exited });
    assert.deepEqual([failure.kind, failure.message], ['exited', 'the server exited with code 3']);
  });

  test('a reply is fetched again when its stream ends early, and annotated arguments go in headers', async (t) => {
    const open = async (modern) => {
      let [owed, resumptions] = [0, 0];
      const url = await listen(t, async (request, response) => {
        const stream = (text) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(text);
        const event = (id, result) => `data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`;
        if (request.method === 'GET' && resumptions++ === 0) return stream(': nothing yet\n\n');
        if (request.method === 'GET') return stream(event(owed, { resumed: request.headers['last-event-id'] }));
        const { id, method } = await json(request);
        const inputSchema = { type: 'object', properties: { city: { type: 'string', 'x-mcp-header': 'City' } } };
        const results = modern
          ? {
              'server/discover': { supportedVersions: ['2026-07-28'] },
              'tools/list': { tools: [{ name: 'a', inputSchema }] },
              'tools/call': request.headers,
            }
          : { initialize: { protocolVersion: '2025-11-25' } };
        if (results[method]) return stream(event(id, results[method]));
        if (method !== 'tools/call') return response.writeHead(id ? 400 : 202).end();
        owed = id;
        stream('id: 7\nretry: 1\ndata:\n\n');
      });
      const client = await openClient({ url });
      t.after(() => client.close());
      return client.callTool('a', { city: 'Zürich' });
    };
    assert.deepEqual(await open(false), { resumed: '7' });
    const headers = await open(true);
    assert.deepEqual([headers['mcp-name'], headers['mcp-param-city']], ['a', '=?base64?WsO8cmljaA==?=']);
  });
});

describe('what stands between a client and a remote server', { concurrency: 4 }, () => {
  /** The sound server behind a gateway. `intercept` returns true when it has answered the request itself. */
  async function gateway(t, intercept, args = []) {
    const target = await serve(t, 'faulty-http.mjs', args);
    const origin = await listen(t, async (incoming, response) => {
      const body = await text(incoming);
      const pass = (rewrite = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))) =>
        request(target, { method: incoming.method, headers: incoming.headers }, rewrite).end(body);
      if (!intercept({ body, headers: incoming.headers, response, pass })) pass();
    });
    return `${origin}/mcp`;
  }
  const tooMany = (response, wait) => response.writeHead(429, wait && { 'retry-after': wait }).end();
  const limited = ({ scorecard }) => scorecard.filter(({ code }) => code === 'rate-limited').map(({ id }) => id);
  const statuses = ({ scorecard }) => scorecard.map(({ id, status }) => `${id} ${status}`);

  test('a rate limit is waited out, and costs no check', async (t) => {
    let [count, refusals] = [0, 0];
    const url = await gateway(t, ({ response }) => {
      if (++count % 9 !== 0) return false;
      // The first wait is longer than the probe's patience with a silent server.
      return tooMany(response, refusals++ === 1 ? '6' : '0');
    });
    const [slowed, free] = await Promise.all([probe({ url }), probe({ url: await gateway(t, () => false) })]);
    assert.deepEqual([slowed.failure, slowed.violations, refusals > 2], [undefined, [], true]);
    assert.deepEqual(statuses(slowed), statuses(free));
  });

  test('what a lasting limit keeps from being checked is marked, and is no fault', async (t) => {
    const limiting = async (pattern) =>
      probe(
        { url: await gateway(t, ({ body, response }) => pattern.test(body) && tooMany(response, '3600')) },
        { calls: 'read-only' },
      );
    const [page, trials, late, all] = await Promise.all(
      [/"cursor":"second"/, /plugproof\/unknown"|"id":0,/, /"ping"|"echo"/, /^/].map(limiting),
    );
    for (const { failure, violations } of [page, trials, late])
      assert.deepEqual([failure, violations], [undefined, []]);
    assert.deepEqual(limited(page), ['tools/list', 'endless-paging']);
    assert.deepEqual(limited(trials), ['reply-id', 'unknown-method']);
    assert.deepEqual(limited(late), ['invalid-result', 'ping']);
    assert.deepEqual([all.failure.kind, all.violations], ['rate-limited', []]);
    assert.match(all.failure.message, /429.*3600 s/);
  });

  test('no compression is asked for, and a reply that has it all the same is read', async (t) => {
    const asked = new Set();
    const compress = ({ headers, response, pass }) => {
      asked.add(headers['accept-encoding']);
      return pass((reply) => {
        response.writeHead(reply.statusCode, { ...reply.headers, 'content-encoding': 'gzip' });
        reply.pipe(createGzip({ flush: constants.Z_SYNC_FLUSH })).pipe(response);
      });
    };
    for (const args of [[], ['--stream']]) {
      const { failure, violations, tools } = await probe({ url: await gateway(t, compress, args) });
      assert.deepEqual([failure, violations, tools.length], [undefined, [], 2]);
    }
    assert.deepEqual([...asked], ['identity']);
  });

  test('an error names a proxy that was not used, and the way to trust a private authority', (t) => {
    const before = { ...process.env };
    t.after(() => {
      process.env = before;
    });
    process.env = { HTTPS_PROXY: 'http://user:secret@proxy.invalid' };
    const why = (url, code) => whyUnreachable(new URL(url), Object.assign(new Error(code), { code }));
    assert.equal(
      why('https://a.invalid', 'ENOTFOUND'),
      'no such host; HTTPS_PROXY is set, but plugproof connects directly and uses no proxy',
    );
    for (const url of ['https://localhost', 'http://a.invalid'])
      assert.equal(why(url, 'ECONNREFUSED'), 'the connection was refused');
    for (const code of ['SELF_SIGNED_CERT_IN_CHAIN', 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'])
      assert.match(why('https://a.invalid', code), /NODE_EXTRA_CA_CERTS/);
  });
});

describe('a server on the official SDK that keeps one transport takes no second client', { concurrency: 2 }, () => {
  for (const [mode, message] of [
    ['http', /initialize of a second got HTTP 400/],
    ['sse', /Once a second client had connected/],
  ]) {
    test(mode, async (t) => {
      const observation = await probe({ url: await serve(t, 'sdk-v1.mjs', [mode, 'single']) });
      assert.deepEqual([observation.failure, tripped(observation)], [undefined, ['error second-client']]);
      assert.match(observation.violations[0].message, message);
    });
  }
});
