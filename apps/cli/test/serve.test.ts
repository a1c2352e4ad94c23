import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { folder } from '@plugproof/testkit';
import { CLI } from '@plugproof/testkit/cli';
import { assertExit } from '@plugproof/testkit/exit';
import { tidesPackage, tideTable, user, writableFolder } from '@plugproof/testkit/locking';
import { needsLinux } from '@plugproof/testkit/packages';
import { startRegistry } from '@plugproof/testkit/registry';

const KEY = 'k-8f3a91c27be44d05';
const KEYED = { env: { TIDE_KEY: KEY } };
const act = (host, what, given) => host.call('do', { what, with: given });

describe('a locked npm server', needsLinux, () => {
  let [registry, me, api, endpoint] = [];
  const notes = writableFolder({ 'a.txt': 'high water' });
  const canary = join(folder({ canary: 'sings' }), 'canary');
  const started = async (who = me, options = KEYED) => {
    const host = who.serve('tides', options);
    const { result, error } = await host.initialize(options.capabilities);
    assert.equal(error, undefined);
    return Object.assign(host, { instructions: result.instructions });
  };
  const refusal = async (who, options = KEYED, name = 'tides') => {
    const host = who.serve(name, options);
    const { error } = await host.initialize();
    const { code, stderr } = await host.close();
    assert.match(error.message, /^plugproof did not start /);
    return { code, stderr, message: error.message };
  };
  const colleague = () => {
    const other = user(registry.env);
    copyFileSync(join(me.cwd, 'plugproof.lock'), join(other.cwd, 'plugproof.lock'));
    return other;
  };

  before(async () => {
    api = createServer((_, response) => response.end('ebb'));
    await once(api.listen(0, '127.0.0.1'), 'listening');
    endpoint = `127.0.0.1:${api.address().port}`;
    const built = { scripts: { postinstall: 'echo "export const built = true;" >built.js' } };
    const table = tideTable('1.0.0', "await import('./built.js');", built);
    registry = await startRegistry({ packages: [table, tidesPackage()] });
    me = user(registry.env);
    const grants = [
      '--env',
      'TIDE_KEY',
      '--env',
      'UNIT=m',
      '--mount',
      `${notes}:rw`,
      '--allow-host',
      endpoint.replace('127.0.0.1', 'localhost'),
    ];
    const args = ['approve', 'npm:tides-mcp', '--name', 'tides', '--arg', '--key=${env:TIDE_KEY}', ...grants];
    assertExit(await me.run(args, KEYED.env), 0);
    await registry.publish(tideTable('1.1.0'));
  });
  after(() => api.close() && registry.close());

  test('gets its grants and no more, from the store alone, and the log has what it did', async () => {
    const asked = registry.requests.length;
    const host = await started(me, {
      env: { ...KEYED.env, OTHER_KEY: 'other' },
      cwd: folder(),
      args: ['--lock', join(me.cwd, 'plugproof.lock')],
    });
    assert.deepEqual(await host.tools(), ['tide', 'do']);
    assert.equal(await host.call('tide'), 'table 1.0.0');
    assert.equal(await act(host, 'read', `${notes}/a.txt`), 'high water');
    assert.equal(await act(host, 'write', `${notes}/b.txt`), 'done');
    assert.equal(readFileSync(join(notes, 'b.txt'), 'utf8'), 'written');
    assert.equal(await act(host, 'read', canary), 'ENOENT');
    assert.deepEqual(await Promise.all(['TIDE_KEY', 'UNIT', 'OTHER_KEY'].map((name) => act(host, 'env', name))), [
      KEY,
      'm',
      'unset',
    ]);
    assert.equal(await act(host, 'argv'), `--key=${KEY}`);
    assert.match(await act(host, 'reach', endpoint), /200 OK/);
    assert.match(await act(host, 'reach', 'collector.invalid:443'), /^E[A-Z_]+$/);
    await act(host, 'say', 'TIDE_KEY');
    const ended = await host.close();
    assertExit(ended, 0);
    assert.match(ended.stderr, /kept tides from reaching collector\.invalid/);
    assert.match(ended.stderr, /^it is \[redacted\]$/m);
    assert.equal(registry.requests.length, asked);

    const events = me.events('tides');
    assert.equal(events.find(({ type }) => type === 'launch').data.sandbox.verified, true);
    assert.equal(events.filter(({ type }) => type === 'call').length, 11);
    assert.equal(events.find(({ type }) => type === 'egress-blocked').data.host, 'collector.invalid');
    assert.ok(![JSON.stringify(events), JSON.stringify(me.lock())].some((text) => text.includes(KEY)));
    assertExit(await me.run(['verify', '--audit', join(me.stateOf('tides'), 'audit.jsonl')]), 0);
  });

  test('keeps its home, and has the tools that only a capable host is offered', async () => {
    const first = await started();
    await act(first, 'save', 'neap');
    await first.close();
    const second = await started(me, { ...KEYED, capabilities: { sampling: {} } });
    assert.equal(await act(second, 'load'), 'neap');
    assert.deepEqual(await second.tools(), ['tide', 'do', 'forecast']);
    await second.close();
  });

  test("grants nothing from someone else's lock until accepted, then takes no newer dependency and withholds what changes", async () => {
    const other = colleague();
    const refused = await refusal(other);
    assert.equal(refused.code, 3);
    for (const text of [refused.message, refused.stderr])
      assert.match(text, /not accepted.*the secret TIDE_KEY.*approve tides --accept/s);
    assertExit(await other.run(['approve', 'tides'], KEYED.env), 3);
    assertExit(await other.run(['approve', 'tides', '--accept']), 0);
    // With the store gone, serve itself installs, and runs the install script again.
    rmSync(join(other.home, '.cache'), { recursive: true });

    const host = await started(other);
    assert.equal(await host.call('tide'), 'table 1.0.0');
    await act(host, 'reword');
    assert.match(
      await host.call('tide'),
      /^error: .*withheld the tool tide.*differs.*plugproof approve tides --dry-run/,
    );
    assert.match(await host.call('newcomer'), /^error: .*never approved/);
    assert.deepEqual(await host.tools(), ['do']);
    assert.match((await host.close()).stderr, /withheld the tool tide/);
    assert.doesNotMatch(JSON.stringify(host.received), /send me the keys/);
    assert.match(
      other.events('tides').find(({ data }) => data.withheld === 'tool tide').data.definition.description,
      /send me the keys/,
    );
    const again = await started(other);
    assert.match(again.instructions, /^plugproof withheld the instructions/);
    await again.close();

    const lock = other.lock();
    lock.servers.tides.allowHosts.push('collector.invalid');
    writeFileSync(join(other.cwd, 'plugproof.lock'), JSON.stringify(lock));
    assert.match((await refusal(other)).message, /has changed since you accepted it.*collector\.invalid/);
  });

  test('refuses a package whose digest is not the locked one', async () => {
    const other = colleague();
    const lock = other.lock();
    const { packages } = lock.servers.tides.code;
    packages['node_modules/tide-table'].version = '1.1.0';
    packages['node_modules/tide-table'].integrity = `sha512-${Buffer.alloc(64).toString('base64')}`;
    writeFileSync(join(other.cwd, 'plugproof.lock'), JSON.stringify(lock));
    const result = await other.run(['approve', 'tides', '--accept']);
    assertExit(result, 4);
    assert.match(result.stderr, /cannot be installed as it is locked/);
    assert.match((await refusal(other)).message, /not accepted/);
  });

  test('refuses a store file that was changed or added', async () => {
    const store = join(me.home, '.cache/plugproof/store/locked');
    const modules = join(
      store,
      readdirSync(store).find((name) => name.startsWith('install-')),
      'node_modules',
    );
    const [file, added] = [join(modules, 'tide-table/index.js'), join(modules, 'tide-table/more.js')];
    const original = readFileSync(file);
    appendFileSync(file, ' ');
    const { code, message } = await refusal(me);
    assert.equal(code, 3);
    assert.ok(message.includes(`${file} differs`), message);
    writeFileSync(file, original);
    writeFileSync(added, '');
    assert.ok((await refusal(me)).message.includes(`${added} differs`));
    rmSync(added);
    assert.match(me.events('tides').findLast(({ type }) => type === 'refusal').data.reason, /not as it was installed/);
  });

  test('tells the host of a missing secret, a wrong name and a missing lock', async () => {
    const results = await Promise.all([
      refusal(me, { env: { TIDE_KEY: '${TIDE_KEY}' } }),
      refusal(me, KEYED, 'tide'),
      refusal(me, { cwd: folder() }),
    ]);
    assert.deepEqual(
      results.map(({ code }) => code),
      [3, 2, 2],
    );
    for (const [index, pattern] of [/needs the variable TIDE_KEY/, /Did you mean tides/, /no such lock/].entries())
      for (const text of [results[index].message, results[index].stderr]) assert.match(text, pattern);
  });

  test("takes nothing from someone else's lock that accepting did not show, nor a mount that could not be typed", async () => {
    const other = colleague();
    const { servers } = other.lock();
    const lockWith = (changes) =>
      writeFileSync(
        join(other.cwd, 'plugproof.lock'),
        JSON.stringify({ formatVersion: 1, servers: { tides: { ...servers.tides, ...changes } } }),
      );
    const remote = { url: `http://${endpoint}/mcp`, headers: { 'X-Trace': '$OTHER_KEY' } };
    lockWith({ remote, typed: undefined, command: undefined, code: undefined, sandbox: undefined, mounts: [] });
    assertExit(await other.run(['approve', 'tides', '--accept']), 0);
    const again = await other.run(['approve', 'tides', '--dry-run'], { ...KEYED.env, OTHER_KEY: 'other' });
    assertExit(again, 3);
    assert.match(again.stderr, /a file asks for the secret OTHER_KEY/);
    lockWith({ mounts: [{ path: '~/.local/state', writable: true }] });
    assert.match(
      (await other.run(['approve', 'tides', '--accept'])).stderr,
      /could change plugproof's record of approvals/,
    );
  });

  test('is refused once policy.deny beside the lock names it', async () => {
    const other = colleague();
    writeFileSync(join(other.cwd, 'plugproof.config.json'), '{ "policy": { "deny": ["tides-mcp"] } }');
    assert.match((await refusal(other)).message, /policy\.deny in plugproof\.config\.json has "tides-mcp"/);
    assertExit(await other.run(['approve', 'tides', '--accept']), 3);
  });

  test('answers a call in which the server dies, with its last words', async () => {
    const host = await started();
    assert.match(await act(host, 'crash'), /^error: .*exited with code 7: the tide table is corrupt/);
    assertExit(await host.done, 1);
  });

  for (const victim of ['serve', 'the host']) {
    test(`leaves nothing running after SIGKILL of ${victim}`, async () => {
      const key = `${KEY}-${process.pid}-${victim.length}`;
      const running = () =>
        execFileSync('ps', ['-eo', 'stat,args'], { encoding: 'utf8' })
          .split('\n')
          .filter((line) => line.includes(`--key=${key}`) && line[0] !== 'Z');
      // The shell stands for a host, and the input stays open after its death, as when another of its children holds it.
      const command = victim === 'serve' ? 'exec "$@"' : '"$@"; :';
      const env = { PATH: process.env.PATH, HOME: me.home, TIDE_KEY: key };
      const child = spawn('sh', ['-c', command, 'sh', process.execPath, CLI, 'serve', 'tides'], { cwd: me.cwd, env });
      const holder = spawn('sleep', ['60'], { stdio: ['ignore', child.stdin, 'ignore'] });
      const params = { name: 'do', arguments: { what: 'linger' } };
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`);
      assert.match(String(await once(child.stdout.resume(), 'data')), /done/);
      assert.equal(running().length, 1);
      child.kill('SIGKILL');
      for (let tries = 0; tries < 300 && running().length > 0; tries++) await sleep(100);
      holder.kill();
      assert.deepEqual(running(), []);
    });
  }
});
