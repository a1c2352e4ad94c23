import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { describe, test } from 'node:test';
import { Guard, readBody } from '../src/http/guard.ts';
import { ConnectionPool } from '../src/http/pool.ts';
import { bridgeHttp, CODES } from '../src/internal.ts';
import { _meta, host, scripted } from './bridged.ts';

const portOf = (url) => Number(new URL(url).port);
const is = (method) => (message) => message.method === method;

describe('reaching the server', { concurrency: true }, () => {
  const refused = () => Promise.reject(Object.assign(new Error('refused'), { code: 'ECONNREFUSED' }));

  test('a sandboxed one is waited for, over any stream, and its exit ends the bridge', async (t) => {
    const server = await scripted(t, ({ method }) => method === 'crash');
    let dials = 0;
    const dial = async (port) => {
      if (++dials < 3) return refused();
      const socket = connect(port, '127.0.0.1');
      return Duplex.from({ readable: socket, writable: socket });
    };
    const exited = server.seen.until(is('crash')).then(({ socket }) => socket.destroy() && { code: 3, signal: null });
    const { ask, ended } = await host(t, { url: server.url, dial, exited });
    for (let round = 0; round < 15; round++) assert.ok((await ask('call', { _meta })).result);
    assert.equal((await ask('crash', { _meta })).error.message, 'the server exited with code 3');
    await ended;
    assert.equal(dials, 3);
  });

  for (const [what, dial] of Object.entries({ refuses: refused, hangs: () => new Promise(() => {}) })) {
    test(`one whose sandbox ${what} is given up`, async (t) => {
      const { greet, ended } = await host(t, { url: 'http://a.test/', dial }, { timeoutMs: 30 });
      assert.match((await greet()).error.message, /^Nothing listened/);
      await ended;
    });
  }

  test('a list is asked for again when its connection is lost', async (t) => {
    const server = await scripted(t, ({ socket }) => server.seen.items.length === 1 && socket.destroy());
    assert.ok((await (await host(t, server.url)).ask('tools/list')).result);
  });

  test('a private address that the user did not type is refused', async (t) => {
    const server = await scripted(t);
    const { greet } = await host(t, { url: server.url, typed: false });
    assert.match((await greet()).error.message, /private address .* --allow-host/);
    assert.deepEqual(server.seen.items, []);
  });

  test('a name is looked up for each connection, and may move but not turn private', async (t) => {
    const { url } = await scripted(t);
    const answers = [undefined, '93.184.216.34', '93.184.216.35', '10.0.0.1'];
    const dialled = [];
    const resolve = async () => [answers.shift() ?? assert.fail('offline')];
    const dial = async (address) => dialled.push(address) && connect(portOf(url), '127.0.0.1');
    const pool = new ConnectionPool(60_000);
    t.after(() => pool.close());
    const guard = new Guard('http://a.test/', { resolve, dial }, pool);
    const get = async () => {
      const request = { method: 'GET', headers: { connection: 'close' }, signal: new AbortController().signal };
      await readBody(await guard.open(guard.home, request), 100);
    };
    await assert.rejects(get(), { code: 'unavailable' });
    await get().then(get);
    await assert.rejects(get(), { code: 'refused' });
    assert.deepEqual(dialled, ['93.184.216.34', '93.184.216.35']);
  });

  test('an abort answers what is open, and ends the session and stdout', async (t) => {
    const server = await scripted(t, ({ method }) => method === 'slow');
    const controller = new AbortController();
    const { greet, ask, ended, stdin } = await host(t, server.url, { signal: controller.signal });
    await greet();
    const slow = ask('slow');
    const { closed } = await server.seen.until(is('slow'));
    controller.abort();
    await Promise.all([ended, closed, server.seen.until(({ verb }) => verb === 'DELETE')]);
    assert.equal((await slow).error.code, CODES.internal);
    await once(stdin.end('{"id":9,"method":"late"}\n'), 'finish');
    await assert.rejects(bridgeHttp({ url: server.url }, { signal: controller.signal }), { code: 'aborted' });
    await assert.rejects(bridgeHttp({ url: 'ftp://a.test/' }), { code: 'usage' });
  });
});
