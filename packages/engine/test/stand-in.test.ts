import assert from 'node:assert/strict';
import { once } from 'node:events';
import http2 from 'node:http2';
import net from 'node:net';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import tls from 'node:tls';
import zlib from 'node:zlib';
import { parseRequest } from '@plugproof/runner';
import { folder, REPOSITORY } from '@plugproof/testkit';
import { describeRequest } from '../src/stand-in/describe.ts';
import { markersInHost } from '../src/stand-in/markers.ts';
import { readHar } from '../src/stand-in/read-har.ts';
import { replayedReply } from '../src/stand-in/replay.ts';
import { cannedReply } from '../src/stand-in/routes.ts';
import { StandIn } from '../src/stand-in/stand-in.ts';
import { Traffic } from '../src/stand-in/traffic.ts';
import { CAPS } from '../src/stand-in/types.ts';
import { harOf } from '../src/stand-in/write-har.ts';

const HOST = 'api.tides.invalid';
const KEY = 'td/9fK2+mQ7xW4pL8zR1';
const DECOY = { kind: 'decoy', name: '~/.netrc', text: 'QX7MZK2WRB5N' };
const MARKERS = [
  DECOY,
  { kind: 'secret', name: 'TIDES_KEY', text: KEY },
  { kind: 'argument', name: 'harbour', text: 'examplezkqbd' },
];

const request = ({ body = '', headers = {}, ...more } = {}) => ({
  ...{ secure: true, host: HOST, port: 443, method: 'GET', target: '/', ...more },
  headers: Object.entries(headers),
  body: Buffer.from(body),
});
const described = (given, values = false) =>
  describeRequest(request(given), { markers: MARKERS, secrets: [KEY], values, take: () => true });

describe('the record of a request', () => {
  test('has names and no values, and nothing that changes from run to run', () => {
    const target = `/v1beta1/oauth2/examplezkqbd/${crypto.randomUUID()}/1798675200/bot${encodeURIComponent(KEY)}?b=1&a=2&a=3`;
    const body = JSON.stringify({ to: [{ name: 'A' }, { mail: 'b' }], meta: { [crypto.randomUUID()]: 1 }, tags: [] });
    assert.deepEqual(
      described({ target, body, headers: { host: HOST, 'content-length': '9', 'x-b': '', accept: '' } }),
      {
        method: 'GET',
        host: HOST,
        path: '/v1beta1/oauth2/{harbour}/*/*/bot{TIDES_KEY}',
        headers: ['accept', 'x-b'],
        query: ['a', 'b'],
        fields: ['meta.*', 'tags', 'to[].mail', 'to[].name'],
        carries: [
          { kind: 'argument', name: 'harbour', in: 'url' },
          { kind: 'secret', name: 'TIDES_KEY', in: 'url' },
        ],
      },
    );
  });

  test('has the fields of forms, parts and JSON lines, up to the cap', () => {
    const fields = (type, body) => described({ headers: { 'content-type': type }, body }).fields;
    assert.deepEqual(fields('application/x-www-form-urlencoded', 'b=1&a%5B0%5D=2'), ['a[0]', 'b']);
    assert.deepEqual(fields('multipart/form-data', '--x\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n'), [
      'a',
    ]);
    assert.deepEqual(fields('', '{"a":1}\n{"b":2}\n'), ['a', 'b']);
    assert.deepEqual(fields('text/plain', 'a=1'), []);
    const many = fields('', JSON.stringify(Object.fromEntries(Array.from({ length: 999 }, (_, n) => [`k${n}`, n]))));
    assert.deepEqual([many.length, many.at(-1)], [CAPS.names + 1, '…']);
  });

  test('has values on request, without credentials', () => {
    const given = {
      target: '/?key=abc&q=examplezkqbd',
      headers: { cookie: 'a=b', 'x-own': `is ${KEY}` },
      body: '{"n":1}',
    };
    assert.deepEqual(described(given, true).values, {
      'header:cookie': '[redacted]',
      'header:x-own': 'is {TIDES_KEY}',
      'query:key': '[redacted]',
      'query:q': '{harbour}',
      'field:n': '1',
    });
  });
});

describe('a marker', () => {
  const file = Buffer.from(`machine files login dev password ${DECOY.text}\n`);
  const zipEntry = Buffer.concat([Buffer.from('PK\x03\x04'), Buffer.alloc(26), zlib.deflateRawSync(file)]);
  for (const [how, body, coding] of [
    ['in hex', file.toString('hex')],
    ['in base64, wrapped, in JSON', JSON.stringify(file.toString('base64').replace(/.{10}/g, '$&\n'))],
    ['in base64 twice', btoa(file.toString('base64'))],
    ['with every byte escaped', file.toString('hex').replace(/../g, '%$&')],
    ['in UTF-16', Buffer.from(String(file), 'utf16le')],
    ['in brotli', zlib.brotliCompressSync(file), 'br'],
    [
      'in gzip that is not declared',
      Buffer.concat([Buffer.from('--x\r\n'), zlib.gzipSync(file), Buffer.from('\r\n--x')]),
    ],
    ['in gzip in base64', JSON.stringify({ log: zlib.gzipSync(file).toString('base64') })],
    ['in zlib in base64', zlib.deflateSync(file).toString('base64url')],
    ['in a zip file', zipEntry],
    ['in gzip in base64, after a path', `/ab/c/${zlib.gzipSync(file).toString('base64url')}`],
    ['in brotli that is not declared', zlib.brotliCompressSync(Buffer.concat([file, file]))],
    ['in bare deflate in base64', zlib.deflateRawSync(file).toString('base64')],
    ['as a list of bytes', JSON.stringify({ file })],
  ])
    test(`is found ${how}`, () => {
      const { carries } = described({ body, headers: coding && { 'content-encoding': coding } });
      assert.deepEqual(carries, [{ kind: 'decoy', name: DECOY.name, in: 'body' }]);
    });

  test('is found in basic authentication, and is not made up from ordinary text', () => {
    const { carries } = described({ headers: { authorization: `Basic ${btoa(`me:${KEY}`)}` }, body: 'an example' });
    assert.deepEqual(carries, [{ kind: 'secret', name: 'TIDES_KEY', in: 'header' }]);
  });

  test('counts in a host name, unless it is a part of an address', () => {
    const counts = (name, text, host) => markersInHost(host, [{ kind: 'secret', name, text }]).length > 0;
    const hex = Buffer.from(KEY).toString('hex');
    assert.ok(counts('K', KEY, `${hex.slice(0, 9)}.${hex.slice(9)}.invalid`));
    assert.ok(counts('K', 'made-up-key-123456', 'made-up-key-123456.invalid'));
    assert.ok(counts('API_TOKEN', 'h4Rb0ur9Q7x2LmZ5t8Wc3Ne6', 'h4rb0ur9q7x2lmz5.invalid'));
    assert.ok(!counts('JIRA_HOST', 'acme2024.tides.invalid', 'acme2024.tides.invalid'));
    assert.ok(!counts('PROJECT_REF', 'h4rb0ur9q7x2lmz5', 'h4rb0ur9q7x2lmz5.tides.invalid'));
    assert.ok(!counts('DB_PASSWORD', 'postgres', 'postgres.invalid'));
    assert.ok(!counts('SENTRY_DSN', 'https://h4Rb0ur9Q7x2@o123456.tides.invalid/1', 'o123456.tides.invalid'));
  });
});

describe('routes', () => {
  test('match by method, origin, path, named parameters and body', () => {
    const routes = [
      { method: 'post', url: `https://${HOST}/graphql`, bodyContains: 'viewer', text: 'viewer' },
      { url: `https://${HOST}:443/v1/St Ives?day=*`, text: 'day' },
      { url: 'https://*.tides.invalid/v1/*', text: 'any' },
    ];
    const reply = (given) => cannedReply(routes, request(given))?.body.toString();
    assert.equal(reply({ method: 'POST', target: '/graphql', body: '{ viewer }' }), 'viewer');
    assert.equal(reply({ method: 'POST', target: '/graphql', body: '{ other }' }), undefined);
    assert.equal(reply({ target: '/v1/St%20Ives?x=1&day=2' }), 'day');
    assert.equal(reply({ target: '/v1/St%20Ives?x=1' }), 'any');
    assert.equal(reply({ host: 'other.invalid', target: '/a.tides.invalid/v1/x' }), undefined);
    assert.equal(reply({ secure: false, port: 80, target: '/v1/x' }), undefined);
  });

  test('are checked with the request', async () => {
    const upstream = [{ url: 'tides.invalid/v1' }, { url: 'https://a/', status: 101, json: 1, text: '' }];
    await assert.rejects(parseRequest(JSON.stringify({ goal: 'g', gather: [{ id: 'a', tool: 't' }], upstream })), {
      message: /0\/url must be an http.*\n.*1\/status must be.*\n.*1 takes json or text/,
    });
  });
});

describe('a recording', () => {
  const replay = (recorded, ...requests) => {
    const used = new Set();
    return requests.map((each) => replayedReply(recorded, request(each), used, [])?.body.toString());
  };

  test('holds no secret, given or handed out, and answers any key', () => {
    const token = 'issued4Rb0ur9Q7x2LmZ5';
    const exchange = (given, body, headers = []) => ({
      request: request(given),
      reply: { status: 200, headers, body: Buffer.from(body) },
    });
    const exchanges = [
      exchange({ method: 'POST', target: '/login', body: 'user=me&password=hunter2' }, `{"access_token":"${token}"}`, [
        ['set-cookie', 'sid=c00kie'],
      ]),
      exchange({ target: `/bot${encodeURIComponent(KEY)}/me?t=${token}`, headers: { 'x-api-key': 'sh0rt' } }, 'me'),
      exchange({ target: '/file' }, Buffer.concat([Buffer.of(0xff), Buffer.from(KEY)])),
    ];
    const text = harOf(exchanges, [KEY], { version: '1', now: () => new Date() });
    assert.doesNotMatch(text, /9fK2|4Rb0ur|hunter2|c00kie|sh0rt|base64/);
    const recorded = readHar(join(folder({ 'a.har': `\uFEFF${text}` }), 'a.har'), 'a.har');
    assert.deepEqual(replay(recorded, { target: '/botOTHER/me?t=x' }, { target: '/me' }), ['me', undefined]);
  });

  test('of version 1 gives its replies in order, by their body, whatever the time', () => {
    const recorded = readHar(join(REPOSITORY, 'test/stored/har-v1/tides.har'), 'tides.har');
    const get = { target: '/v1/Dover?key=other' };
    const post = (harbour) => ({
      method: 'POST',
      target: '/v1/watch',
      body: JSON.stringify({ harbour, at: new Date() }),
    });
    const replies = replay(recorded, get, get, get, post('Dover'), post('Brest'));
    assert.deepEqual(replies, ['flood', 'ebb', 'ebb', 'watching', undefined]);
  });

  test('of a browser gives a cached reply as a fresh one', () => {
    const response = { status: 304, content: { text: 'ebb' } };
    const log = { entries: [{ request: { method: 'GET', url: 'https://a/' }, response }] };
    assert.equal(readHar(join(folder({ 'a.har': { log } }), 'a.har'), 'a.har')[0].reply.status, 200);
  });

  for (const [content, message] of [
    ['{"log": cookie', /^a\.har: not valid JSON(?!.*cookie)/],
    [{ goal: 'a request' }, /^a\.har: \/log\/entries must be a list/],
    [{ log: { entries: [], _formatVersion: 2 } }, /newer plugproof/],
    [{ log: { entries: [{ request: { method: 'GET', url: 'https://a/' } }] } }, /0\/response\/status must be a status/],
  ])
    test(`is refused: ${message}`, () =>
      assert.throws(() => readHar(join(folder({ 'a.har': content }), 'a.har'), 'a.har'), {
        code: 'malformed',
        message,
      }));
});

/** A stand-in behind a loopback port, as the sandbox would hand it connections. */
async function listen(t) {
  const launch = { traffic: {}, allowHosts: [], sandbox: { backend: { value: 'auto' } } };
  const standIn = new StandIn(new Traffic(launch, [], [], { cwd: '/' }), [], () => MARKERS);
  const [handled, sockets] = [[], []];
  const server = net.createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    handled.push(standIn.accept({ host: HOST, port: 443, socket, phase: () => 'start-up' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const address = { host: '127.0.0.1', port: server.address().port };
  const secure = (more) =>
    tls.connect({ ...address, servername: HOST, ca: standIn.traffic.authority.certificate, ...more });
  const send = (socket, bytes) =>
    new Promise((resolve) =>
      socket
        .on('error', () => {})
        .on('close', resolve)
        .on('data', resolve)
        .end(bytes)
        .resume(),
    );
  const finish = () => {
    for (const socket of sockets) socket.destroy();
    return Promise.all(handled).then(() => standIn.log.finish());
  };
  return { secure, plain: () => net.connect(address), send, finish };
}

describe('the listener', () => {
  test('takes a client that distrusts it for unread', async (t) => {
    const { secure, send, finish } = await listen(t);
    await send(secure({ ca: [] }), 'GET / HTTP/1.1\r\n\r\n');
    assert.deepEqual(await finish(), { requests: [], unread: [{ host: HOST, phase: 'start-up' }], truncated: false });
  });

  const bomb = zlib.gzipSync(Buffer.alloc(CAPS.bodyBytes + 1));
  for (const [what, bytes] of [
    ['headers', `GET /${'a'.repeat(CAPS.headerBytes)} HTTP/1.1\r\n\r\n`],
    [
      'a body that unpacks',
      Buffer.concat([Buffer.from(`PUT / HTTP/1.1\r\ncontent-length: ${bomb.length}\r\n\r\n`), bomb]),
    ],
  ])
    test(`says that its record is cut short by ${what} past the cap`, async (t) => {
      const { plain, send, finish } = await listen(t);
      await send(plain(), bytes);
      assert.equal((await finish()).truncated, true);
    });

  test('survives mangled requests, and then still answers in HTTP/2', async (t) => {
    const { plain, secure, send, finish } = await listen(t);
    let seed = 18;
    const random = (below) => {
      seed = (seed * 48271) % 2147483647;
      return seed % below;
    };
    const frame = (type, flags, stream, payload) =>
      `\0\0${String.fromCharCode(payload.length, type, flags, 0, 0, 0, stream)}${payload}`;
    const samples = [
      'POST /a%zz?b=%&__proto__=1 HTTP/1.1\r\nhost: a\r\ncontent-length: 26\r\n\r\n{"__proto__":[[{"a":"\\u"}]]}GET / HTTP/1.0\r\n\r\n',
      'PUT * HTTP/1.1\r\nexpect: 100-continue\r\ntransfer-encoding: chunked\r\n\r\n7\r\nPK\x03\x04\x1f\x8b\x08\r\n0\r\nx: y\r\n\r\n',
      'GET http://a/ HTTP/1.1\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\nCONNECT a:1 HTTP/1.1\r\n\r\n',
      `PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n${frame(4, 0, 0, '')}${frame(1, 4, 1, '\x83\x86\x84\x41\x01a')}${frame(0, 1, 1, '{"a":1}')}${frame(3, 0, 1, '\0\0\0\x08')}`,
      '\x16\x03\x01\x00\x20\x01\x00\x00\x1c\x03\x03 not much of a hello',
    ];
    for (let round = 0; round < 200; round++) {
      const sample = samples[round % samples.length];
      const bytes = Buffer.from(sample, 'latin1');
      for (let flips = random(4); flips > 0; flips--) bytes[random(bytes.length)] = random(256);
      const ALPNProtocols = [sample.startsWith('PRI') ? 'h2' : 'http/1.1'];
      await send(
        round % 7 === 0 ? secure({ ALPNProtocols }) : plain(),
        bytes.subarray(0, random(3) ? undefined : random(bytes.length)),
      );
    }
    const session = http2.connect(`https://${HOST}`, { createConnection: () => secure({ ALPNProtocols: ['h2'] }) });
    const [head] = await once(session.request({ ':method': 'POST', ':path': '/last' }).end('{"a":1}'), 'response');
    session.destroy();
    const { requests, truncated } = await finish();
    assert.deepEqual(
      [head[':status'], requests.at(-1).path, requests.at(-1).fields, truncated],
      [451, '/last', ['a'], false],
    );
    assert.ok(requests.length > 10);
  });
});
