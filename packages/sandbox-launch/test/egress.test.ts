import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { folder, needs } from '@plugproof/testkit';
import { AddressBook } from '../src/egress/address-book.ts';
import { parseAllowedHost } from '../src/egress/allow-list.ts';
import { permittedAddresses } from '../src/egress/guard.ts';
import { listen, NAMESPACES, node, run, withNode } from './helpers.ts';

const hello = (_, response) => response.setHeader('connection', 'close').end('hello');
const fetchAll = (...urls) =>
  node(
    `(async () => { const got = []; for (const url of ${JSON.stringify(urls)}) got.push(await fetch(url).then((r) => r.text(), () => 'failed')); say(got); })()`,
  );

for (const [backend, available] of Object.entries(NAMESPACES)) {
  describe(backend, available, () => {
    const base = { backend, hostEnv: withNode() };

    test('fetch reaches an allowed endpoint and no other', async (t) => {
      const [open, shut] = [await listen(t, createServer(hello)), await listen(t, createServer(hello))];
      const allowHosts = [`127.0.0.1:${open.port}`];
      const urls = [open, shut].map(({ port }) => `http://127.0.0.1:${port}/`);
      const result = await run({ ...base, allowHosts, ...fetchAll(...urls, `http://other.invalid:${open.port}/`) });
      assert.deepEqual(result.json(), ['hello', 'failed', 'failed']);
      assert.deepEqual([open.connections, shut.connections], [1, 0]);
      assert.deepEqual([result.receipt.network, result.receipt.allowedHosts], ['allow-list', allowHosts]);
      const allowed = result.behaviour.network.filter((event) => event.allowed);
      assert.deepEqual(allowed, [{ host: '127.0.0.1', port: open.port, allowed: true, phase: 'start-up' }]);
    });

    test('a connection that is turned away ends once the client has spoken, or soon if it waits', async (t) => {
      const server = await listen(t);
      const source = `const tryOne = (speaks) => new Promise((resolve) => {
          let spoke = false;
          const socket = net.connect(${server.port}, '127.0.0.1').resume().on('error', () => {}).on('close', () => resolve(spoke));
          if (speaks) setTimeout(() => socket.write('hello', (error) => { spoke = !error; }), 100);
        });
        Promise.all([true, false].map(tryOne)).then(say);`;
      const result = await run({ ...base, allowHosts: [`localhost:${server.port}`], ...node(source) });
      assert.deepEqual([result.json(), server.connections], [[true, false], 0]);
    });

    test('a name that resolves to loopback is refused until that address is allowed too', async (t) => {
      const server = await listen(t, createServer(hello));
      const name = `localhost:${server.port}`;
      const refused = await run({ ...base, allowHosts: [name], ...fetchAll(`http://${name}/`) });
      assert.deepEqual([refused.json(), server.connections], [['failed'], 0]);
      assert.deepEqual(refused.behaviour.network, [
        { host: 'localhost', port: server.port, allowed: false, phase: 'start-up' },
      ]);
      // Without a port, the address also opens 80 and 443, which takes privilege inside.
      const allowed = await run({
        ...base,
        observe: false,
        allowHosts: [name, '127.0.0.1'],
        ...fetchAll(`http://${name}/`),
      });
      assert.deepEqual(allowed.json(), ['hello']);
    });

    test('TLS runs end to end', needs('openssl'), async (t) => {
      const files = folder();
      const [key, cert] = [join(files, 'key.pem'), join(files, 'cert.pem')];
      const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost'];
      const pair = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', key, '-out', cert];
      execFileSync('openssl', ['req', '-x509', ...pair, ...subject], { stdio: 'ignore' });
      const { port } = await listen(t, createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, hello));
      const trust = { mounts: [cert], env: { NODE_EXTRA_CA_CERTS: cert } };
      const allowHosts = [`localhost:${port}`, `127.0.0.1:${port}`];
      assert.deepEqual(
        (await run({ ...base, ...trust, allowHosts, ...fetchAll(`https://localhost:${port}/`) })).json(),
        ['hello'],
      );
    });

    test('an allowed name resolves inside, and the system certificates are there', async () => {
      const source = `require('node:dns').lookup('api.invalid', (_, address) => say([address, fs.readdirSync('/etc/ssl/certs').length > 0]))`;
      const result = await run({ ...base, allowHosts: ['API.invalid'], ...node(source) });
      assert.deepEqual(result.json(), ['127.77.0.1', true]);
      assert.deepEqual(result.behaviour.network, [{ host: 'api.invalid', allowed: true, phase: 'start-up' }]);
    });
  });
}

test('only public addresses, and those that are listed, pass the guard', async () => {
  const inward = [
    '127.0.0.1',
    '10.1.2.3',
    '192.168.0.9',
    '169.254.1.1',
    '100.64.0.1',
    '0.0.0.0',
    '::1',
    'fd00::1',
    '::ffff:10.1.2.3',
  ];
  const resolve = async () => [...inward, '11.22.33.44'].map((address) => ({ address }));
  const permitted = (...list) => permittedAddresses('api.invalid', 443, list.map(parseAllowedHost), resolve);
  assert.deepEqual(await permitted('api.invalid', '10.1.2.3:80'), ['11.22.33.44']);
  assert.deepEqual(await permitted('api.invalid', '10.1.2.3:443', '::1'), [
    '10.1.2.3',
    '::1',
    '::ffff:10.1.2.3',
    '11.22.33.44',
  ]);
});

test('a host without a port opens those of the web and those that the command names', () => {
  const command = { args: ['--url=http://db.invalid:5984/x'], env: { A: 'other.invalid:1', B: 'mydb.invalid:2' } };
  const { endpoints } = new AddressBook(['db.invalid', 'mail.invalid:25'].map(parseAllowedHost), command);
  const listed = endpoints.map(({ host, port }) => `${host}:${port}`);
  assert.deepEqual(listed, ['db.invalid:80', 'db.invalid:443', 'db.invalid:5984', 'mail.invalid:25']);
});

test('refuses what is not a host', () => {
  for (const text of [
    '',
    'https://a.invalid',
    'a.invalid/x',
    '*.invalid',
    'a.invalid:0',
    'a.invalid:70000',
    'a b',
    'u@a.invalid',
  ]) {
    assert.throws(() => parseAllowedHost(text), { code: 'invalid-option' }, text);
  }
  assert.deepEqual(parseAllowedHost('[::1]:80'), { text: '[::1]:80', host: '::1', isAddress: true, port: 80 });
});
