import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { describe, test } from 'node:test';
import { launch } from '../src/index.ts';
import { answerTo, questionOf } from '../src/observe/dns.ts';
import { hostWith, linesOf, listen, NAMESPACES, node, run, sh, withNode } from './helpers.ts';

const BUNDLE = '/etc/ssl/certs/ca-certificates.crt';

/** Answers the first bytes of each connection with the name, port and phase that it came with. */
function echoing(more = {}) {
  const onConnection = ({ host, port, socket, phase }) =>
    new Promise((done) => socket.once('data', () => socket.end(`${host} ${port} ${phase()}`, done)));
  return { onConnection, ...more };
}

const CLIENT = `const dns = require('node:dns').promises;
  const ask = (host, port) => new Promise((resolve) => net.connect(port, host, function () { this.write('?'); })
    .on('data', (data) => resolve(String(data))).on('error', ({ code }) => resolve(code)));
  const code = (promise) => promise.catch(({ code }) => code);`;

const lines = (network) => network.map((event) => Object.values(event).join(' '));

for (const [backend, available] of Object.entries(NAMESPACES)) {
  describe(backend, available, () => {
    const base = { backend, hostEnv: withNode() };

    test('hands over HTTP ports by either resolver, refuses the others, and records all as blocked', async () => {
      const files = { '/etc/own/ca.pem': 'new', [BUNDLE]: 'replaced', '/usr/absent.pem': 'left out' };
      const result = await run({
        ...base,
        intercept: echoing({
          ports: [8443],
          endpoints: [{ host: 'localhost', port: 3000 }],
          files,
          env: { ADDED: 'ours', KEPT: 'ours' },
        }),
        env: { KEPT: 'theirs', SEARCH: 'http://me:pw@search.test:9200/x', DB: 'postgres://db.test:5432' },
        ...node(`${CLIENT} (async () => say({
          dns: await ask((await dns.resolve4('Own.Resolver.test'))[0], 80),
          address: await dns.resolve4('own.resolver.test'),
          others: [await code(dns.resolve6('own.resolver.test')), await code(dns.resolveSrv('_db._tcp.db.test'))],
          glibc: [await ask('api.test', 443), await ask('api.test', 8443), await ask('search.test', 9200)],
          local: await ask('127.0.0.1', 3000),
          refused: [await ask('db.test', 5432), await ask('api.test', 9200), await ask('localhost', 80)],
          files: ${JSON.stringify(Object.keys(files))}.map((path) => fs.existsSync(path) && fs.readFileSync(path, 'utf8')),
          own: [process.env.ADDED, process.env.KEPT, process.getuid()],
        }))()`),
      });
      assert.deepEqual(result.json(), {
        dns: 'own.resolver.test 80 start-up',
        address: ['11.77.0.1'],
        others: ['ENODATA', 'ENOTFOUND'],
        glibc: ['api.test 443 start-up', 'api.test 8443 start-up', 'search.test 9200 start-up'],
        local: 'localhost 3000 start-up',
        refused: Array(3).fill('ECONNREFUSED'),
        files: ['new', 'replaced', false],
        own: ['ours', 'theirs', 65532],
      });
      assert.deepEqual([result.receipt.network, result.leftovers], ['none', []]);
      assert.ok(result.behaviour.network.every(({ allowed }) => !allowed));
      assert.equal(lines(result.behaviour.network).filter((line) => line.startsWith('api.test 443')).length, 1);
    });

    test('without strace too, a look-up that nobody waits for stays in its phase, and our ports are not listed', async () => {
      const hostEnv = hostWith(backend === 'bubblewrap' ? 'bwrap' : 'unshare');
      const source = `${CLIENT} process.stdin.resume(); dns.resolve4('late.test').then(([at]) => ask(at, 443)).then(say); say('up')`;
      const sandboxed = await launch({ backend, hostEnv, intercept: echoing(), ...node(source) });
      const next = linesOf(sandboxed.stdout);
      await next();
      await sandboxed.phase('later');
      assert.deepEqual([sandboxed.intercepting, await next()], [true, '"late.test 443 start-up"']);
      const { network, listening } = (await sandboxed.stop()).behaviour;
      assert.deepEqual([lines(network), listening], [['late.test 443 false start-up'], undefined]);
    });

    test('the handler can take an allowed endpoint, and dials only what the guard permits', async (t) => {
      const hello = () => createServer((_, response) => response.setHeader('connection', 'close').end('real'));
      const [open, guarded] = [await listen(t, hello()), await listen(t, hello())];
      const onConnection = async ({ socket, dial }) => {
        const outside = await dial().catch(({ code }) => void socket.end(`HTTP/1.0 200 OK\r\n\r\n${code}`));
        if (outside) socket.pipe(outside).pipe(socket);
      };
      const allowHosts = [`127.0.0.1:${open.port}`, `localhost:${guarded.port}`];
      const source = `(async () => { const got = [];
        for (const at of ${JSON.stringify(allowHosts)}) got.push(await (await fetch('http://' + at)).text()); say(got); })()`;
      const result = await run({
        ...base,
        allowHosts,
        intercept: { onConnection, takesAllowed: true },
        ...node(source),
      });
      assert.deepEqual([result.json(), guarded.connections], [['real', 'ECONNREFUSED'], 0]);
      assert.deepEqual(
        result.behaviour.network.map(({ allowed }) => allowed),
        [true, false],
      );
    });
  });
}

test('names past the cap are refused and still recorded, and a handler may throw', NAMESPACES.bubblewrap, async () => {
  const onConnection = ({ host, socket }) => (host === 'n1.test' ? assert.fail() : socket.end('taken'));
  const source = `${CLIENT} (async () => { for (let n = 0; n < 260; n++) await dns.resolve4('n' + n + '.test');
    await new Promise((resolve) => net.connect(80, 'n1.test').on('close', resolve).resume());
    say([await ask('n0.test', 80), await ask('n259.test', 80)]); })()`;
  const result = await run({
    backend: 'bubblewrap',
    hostEnv: withNode(),
    intercept: { onConnection },
    ...node(source),
  });
  assert.deepEqual(result.json(), ['taken', 'ECONNREFUSED']);
  assert.equal(new Set(result.behaviour.network.map(({ host }) => host)).size, 260);
});

test('another backend ignores it, and bad values are refused', { skip: process.platform === 'win32' }, async () => {
  const options = { backend: 'none', ...sh('echo "[$ADDED]"') };
  assert.equal((await run({ ...options, intercept: echoing({ env: { ADDED: 'x' } }) })).stdout, '[]\n');
  for (const bad of [{ ports: [0] }, { files: { '/a/../b': '' } }, { env: { 'A=': '' } }, { onConnection: 1 }])
    await assert.rejects(launch({ ...options, intercept: echoing(bad) }), { code: 'invalid-option' });
});

test('a query that is cut short or damaged gets no answer, or one that is no more than a record longer', () => {
  const query = Buffer.from('123401000001000000000000016104746573740000010001', 'hex');
  const answer = (packet) => questionOf(packet) && answerTo(packet, questionOf(packet), '127.77.0.1');
  assert.deepEqual([...answer(query).subarray(-4)], [127, 77, 0, 1]);
  for (let at = 0; at < query.length; at++) {
    assert.equal(answer(query.subarray(0, at)), undefined);
    for (let byte = 0; byte < 256; byte++)
      assert.ok((answer(Buffer.from(query).fill(byte, at, at + 1))?.length ?? 0) <= query.length + 16);
  }
});
