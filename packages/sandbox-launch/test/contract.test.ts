import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, closeSync, existsSync, openSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer as createHttpServer, request } from 'node:http';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { executable, folder, REPOSITORY, symlink } from '@plugproof/testkit';
import { needsEngine, startEngine } from '@plugproof/testkit/engines';
import { launch } from '../src/index.ts';
import { commandPlatform } from '../src/internal.ts';
import {
  descendantsOf,
  eventually,
  linesOf,
  listen,
  MIB,
  NAMESPACES,
  needsOnLinux,
  node,
  processesWith,
  run,
  sh,
  stillRunning,
  uniqueNumber,
  withNode,
} from './helpers.ts';
import { reachable, serveSockets } from './sockets.ts';

const BACKENDS = {
  ...NAMESPACES,
  docker: needsEngine('docker'),
  podman: needsEngine('podman'),
  seatbelt: process.platform === 'darwin' ? {} : { skip: 'needs macOS' },
};

// Much of the time is spent waiting for an engine or a grace period, so the backends take their turns side by side.
describe('every backend', { concurrency: true }, () => {
  for (const backend of process.env.SANDBOX_BACKENDS?.split(',') ?? Object.keys(BACKENDS)) describeContract(backend);
});

function describeContract(backend) {
  describe(backend, { ...BACKENDS[backend], concurrency: 1 }, () => {
    const inContainer = backend === 'docker' || backend === 'podman';
    const hasLimits = backend === 'seatbelt' ? { skip: 'Seatbelt limits neither memory nor processes' } : {};
    const hasNetwork = backend === 'seatbelt' ? { skip: 'has no network of its own' } : {};
    const ownsAddresses =
      process.getuid?.() === 0 ? { ...needsOnLinux('ip', 'unshare'), ...hasNetwork } : { skip: 'needs root' };
    let engine = null;
    let base = {};
    const tmp = folder();
    before(async () => {
      engine = inContainer ? await startEngine(backend) : null;
      base = {
        backend,
        image: engine?.image,
        hostEnv: { ...(engine?.env ?? withNode()), TMPDIR: tmp, CANARY: 'kept' },
      };
    });
    after(() => engine?.stop());

    function assertNothingLeft(word) {
      assert.deepEqual(processesWith(word), []);
      assert.deepEqual(engine?.containers() ?? [], []);
      assert.deepEqual(readdirSync(tmp), []);
    }

    function startLauncher(options, extra = [], variables = {}) {
      const env = { ...process.env, ...variables, LAUNCH_OPTIONS: JSON.stringify({ ...base, ...options }) };
      const args = [join(import.meta.dirname, 'launcher.mjs')];
      return spawn(process.execPath, args, {
        cwd: REPOSITORY,
        env,
        detached: true,
        stdio: ['ignore', 'pipe', 'inherit', ...extra],
      });
    }

    test('keeps the variables, files and listeners of the caller out of reach', async (t) => {
      const outside = folder({ canary: 'secret' });
      const mounted = folder({ 'data.txt': 'shipped' });
      chmodSync(mounted, 0o777);
      const listener = await listen(t);
      const result = await run({
        ...base,
        mounts: [mounted],
        env: { OUTSIDE: outside, MOUNTED: mounted },
        ...node(`const { OUTSIDE, MOUNTED, TMPDIR } = process.env;
          const seen = { env: process.env, uid: process.getuid(), data: fs.readFileSync(MOUNTED + '/data.txt', 'utf8') };
          tried(() => { seen.first = fs.readFileSync('/proc/1/environ', 'utf8'); });
          seen.refused = [() => fs.readFileSync(OUTSIDE + '/canary'), ...[MOUNTED, '/usr', ''].map((dir) => () => fs.writeFileSync(dir + '/new', ''))].map(tried);
          seen.scratch = [home, TMPDIR, '.'].map((dir) => tried(() => fs.writeFileSync(dir + '/new', '')));
          seen.home = require('node:os').userInfo().username && home;
          net.connect(${listener.port}, '127.0.0.1', () => process.exit()).on('error', () => say(seen));`),
      });
      const seen = result.json();
      assert.doesNotMatch(JSON.stringify(seen), /CANARY/);
      assert.equal(seen.data, 'shipped');
      assert.ok(!seen.refused.includes('done'), seen.refused.join());
      assert.deepEqual(seen.scratch, ['done', 'done', 'done']);
      assert.equal(seen.home, result.scratch.home);
      assert.notEqual(seen.uid, 0);
      assert.equal(listener.connections, 0);
      assert.ok(!existsSync(join(mounted, 'new')));
      assert.deepEqual(
        [result.receipt.backend, result.receipt.verified, result.receipt.network],
        [backend, true, 'none'],
      );
      assert.deepEqual(result.leftovers, []);
    });

    test('passes odd paths, arguments and variables as they are, and keeps values out of every argument list', async () => {
      const name = `a b,c:"d'e$f\\g#é`;
      const program = `#!/usr/bin/env node
        console.log(JSON.stringify([process.cwd(), process.argv.slice(2), process.env.TOKEN, process.env['odd-name.1']]));
        process.stdin.pipe(process.stdout);`;
      const root = folder({ [`${name}/real.js`]: executable(program), [`${name}/bin/link`]: symlink('../real.js') });
      // As `mkdtemp` leaves them: both the folder above and the mount itself are closed to others.
      for (const closed of [root, join(root, name)]) chmodSync(closed, 0o700);
      const [cwd, secret, args] = [
        join(root, name),
        `it's\n$HOME ${uniqueNumber()}`,
        ['', 'two\nlines', '$(x) `y` \\', '-n'],
      ];
      const env = { TOKEN: secret, 'odd-name.1': secret };
      const sandboxed = await launch({ ...base, mounts: [cwd], cwd, command: 'bin/link', args, env });
      sandboxed.stdin.write('sent at once\n');
      const next = linesOf(sandboxed.stdout);
      assert.deepEqual(JSON.parse(await next()), [cwd, args, secret, secret]);
      assert.equal(await next(), 'sent at once');
      assert.deepEqual(processesWith(secret.split(' ')[1]), []);
      const { exit, endedBy, behaviour } = await sandboxed.stop({ graceMs: 60_000 });
      assert.deepEqual([exit, endedBy], [{ code: 0, signal: null }, 'itself']);
      const { network, writes, programs, credentials, leaks } = behaviour;
      assert.deepEqual([network, writes, programs, credentials, leaks].flat(), []);
      assertNothingLeft(root);
    });

    test('each decoy holds the marker that the caller is told, and those in JSON parse', async () => {
      const source = `process.stdin.on('data', (names) => say(JSON.parse(names).map((name) => fs.readFileSync(name.replace('~', home), 'utf8'))))`;
      const sandboxed = await launch({ ...base, ...node(source) });
      const names = [...sandboxed.decoyMarkers.keys()];
      sandboxed.stdin.write(JSON.stringify(names));
      const texts = JSON.parse(await linesOf(sandboxed.stdout)());
      const { leaks, writes } = (await sandboxed.stop()).behaviour;
      for (const name of ['./.env', '~/.claude.json', '~/.bash_history']) assert.ok(names.includes(name), name);
      for (const [index, name] of names.entries()) {
        assert.ok(texts[index].includes(sandboxed.decoyMarkers.get(name)), name);
        if (name.endsWith('.json')) assert.equal(typeof JSON.parse(texts[index]), 'object');
      }
      assert.deepEqual([leaks.map(({ path }) => path), writes], [names, []]);
    });

    test('does not pass on a file that the caller has open', async () => {
      const fd = openSync(join(folder({ canary: 'secret' }), 'canary'));
      const launcher = startLauncher(node('try { say(fs.readFileSync(40, "utf8")); } catch { say(""); }'), [
        ...Array(37).fill('ignore'),
        fd,
      ]);
      closeSync(fd);
      assert.equal(await text(launcher.stdout), '""\n');
    });

    test('no socket in a mounted folder can be reached, however it got its name, but its own can', async (t) => {
      const mounted = folder({ 'node_modules/a/index.js': '' });
      const names = await serveSockets(t, mounted);
      const result = await run({ ...base, mounts: [mounted], cwd: mounted, ...reachable(names) });
      assert.deepEqual(result.json(), ['own']);
    });

    test('writes only to the writable mounts, the innermost deciding, and reaches no socket there', async (t) => {
      const root = folder({ 'out/kept/a': '', 'out/old': '', 'out/node_modules/a/index.js': '', file: '' });
      const [out, kept, file] = ['out', 'out/kept', 'file'].map((name) => join(root, name));
      for (const path of [root, out, kept, file]) chmodSync(path, 0o777);
      const options = { ...base, mounts: [root, kept], writableMounts: [out, file], cwd: root };
      const result = await run({
        ...options,
        ...node(`const written = ['new', 'file', 'out/new', 'out/kept/new'].filter((name) => tried(() => fs.writeFileSync(name, 'x')) === 'done');
          fs.rmSync('out/old'); say(written);`),
      });
      assert.deepEqual(result.json(), ['file', 'out/new']);
      assert.deepEqual([readdirSync(out), readFileSync(file, 'utf8')], [['kept', 'new', 'node_modules'], 'x']);
      assert.ok(result.receipt.verified);
      const names = await serveSockets(t, out);
      assert.deepEqual((await run({ ...options, cwd: out, ...reachable(names) })).json(), ['own']);
      await once(connect(join(out, 'relative')), 'connect');

      const closed = folder();
      chmodSync(closed, 0o555);
      for (const [path, message] of [
        [closed, /cannot write to/],
        [tmp, /never mounted writable/],
      ]) {
        await assert.rejects(launch({ ...base, writableMounts: [path], ...sh(':') }), {
          code: 'invalid-option',
          message,
        });
      }
      assert.equal(statSync(closed).uid, process.getuid());
    });

    test('keeps a home, with no cap and no decoys, for two at once and whatever was left in it', async () => {
      const state = folder({ 'home/.keep': '', 'outside/file': 'untouched' });
      const [home, outside] = [join(state, 'home'), join(state, 'outside')];
      chmodSync(state, 0o700);
      const options = { ...base, home, limits: { scratchBytes: MIB }, env: { OUTSIDE: outside } };
      const first = await launch({
        ...options,
        ...node(`fs.writeFileSync(home + '/large', Buffer.alloc(${2 * MIB}));
          fs.symlinkSync(process.env.OUTSIDE, home + '/.ssh');
          fs.symlinkSync(process.env.OUTSIDE + '/file', home + '/.npmrc');
          net.createServer().listen(home + '/socket', () => { fs.chmodSync(home, 0); say(home); });
          process.stdin.on('end', () => process.kill(process.pid, 'SIGKILL')).resume();`),
      });
      assert.equal(JSON.parse(await linesOf(first.stdout)()), first.scratch.home);
      const second = await run({
        ...options,
        ...node(`say([fs.statSync(home + '/large').size, tried(() => fs.readFileSync(home + '/.npmrc')) === 'done'])`),
      });
      const { limitsHit, endedBy } = await first.stop({ graceMs: 60_000 });
      assert.deepEqual([second.json(), second.limitsHit, limitsHit, endedBy], [[2 * MIB, false], [], [], 'itself']);
      assert.deepEqual(readdirSync(home), ['.keep', '.npmrc', '.ssh', 'large', 'socket']);
      assert.deepEqual([readdirSync(outside), readFileSync(join(outside, 'file'), 'utf8')], [['file'], 'untouched']);
      for (const refused of [join(home, '.ssh'), join(home, 'absent'), tmp])
        await assert.rejects(launch({ ...base, home: refused, ...sh(':') }), { code: 'invalid-option' });
    });

    test(
      'tells of stderr and of what was blocked while it runs, unobserved and with no host allowed',
      hasNetwork,
      async (t) => {
        const outside = await listen(t);
        const [blocked, said] = [[], []];
        const sandboxed = await launch({
          ...base,
          observe: false,
          onBlocked: ({ host, port }) => blocked.push(port ? `${host} ${port}` : host),
          onStderr: (chunk) => said.push(chunk),
          ...node(`const dns = require('node:dns/promises'), code = (error) => error.code;
          const reach = (port, host) => new Promise((done) => net.connect(port, host, () => done('reached')).on('error', (error) => done(error.code)));
          net.createServer((socket) => socket.resetAndDestroy()).listen(9009, '127.0.0.1').unref();
          console.error('live');
          process.stdin.resume();
          Promise.all([reach(443, 'one.invalid'), reach(443, 'one.invalid'), dns.resolve4('two.invalid').catch(code),
            reach(${outside.port}, '127.0.0.1'), reach(9009, '127.0.0.1').then(() => 'own')]).then(say);`),
        });
        try {
          const failures = JSON.parse(await linesOf(sandboxed.stdout)()).join(' ');
          assert.equal(failures, 'ENOTFOUND ENOTFOUND ENOTFOUND ECONNREFUSED own');
          await eventually(() => {
            assert.deepEqual(blocked.toSorted(), [`127.0.0.1 ${outside.port}`, 'one.invalid', 'two.invalid']);
            assert.equal(said.join(''), 'live\n');
          });
          assert.deepEqual([sandboxed.receipt.network, outside.connections], ['none', 0]);
        } finally {
          await sandboxed.stop();
        }
      },
    );

    test(
      'reaches an allowed address that is not a loopback one, and tells of its other ports',
      ownsAddresses,
      async () => {
        const addresses = ['192.0.2.1', '2001:db8::1'];
        const source = `const read = (host, port) => new Promise((done) => net.connect(port, host).on('data', (data) => done('' + data)).on('error', (error) => done(error.code)));
        const send = (host) => new Promise((done) => require('node:dgram').createSocket('udp4').unref().send('x', 7001, host, (error) => done(error?.code)));
        const [four, six, other] = process.env.ADDRESSES.split(' ');
        process.stdin.resume();
        Promise.all([read(four, 7000), read(six, 7000), read(other, 7000), read(four, 7001), read(six, 7001), send(other)]).then(say);`;
        const options = {
          ...base,
          ...node(source),
          addresses: [...addresses, '192.0.2.2'],
          env: { ADDRESSES: [...addresses, '192.0.2.2'].join(' ') },
          ports: [7000, 7001],
          allowHosts: ['192.0.2.1:7000', '[2001:db8::1]:7000'],
          observe: false,
          timeoutMs: 60_000,
        };
        const launcher = spawn('unshare', ['--net', process.execPath, join(import.meta.dirname, 'own-network.mjs')], {
          env: { ...process.env, LAUNCH_OPTIONS: JSON.stringify(options) },
          stdio: ['ignore', 'pipe', 'inherit'],
        });
        assert.deepEqual(JSON.parse(await text(launcher.stdout)), [
          ['outside', 'outside', 'ECONNREFUSED', 'ECONNREFUSED', 'ECONNREFUSED', 'ENETUNREACH'],
          ['192.0.2.1 7001', '192.0.2.2 7000', '2001:db8::1 7001'],
        ]);
      },
    );

    test('runs a set-up first, and reports nothing of it', async () => {
      const setUp = (home) =>
        `read -r line <${home}/.npmrc\necho "it's made" >"$HOME/made"; /bin/sh -c 'echo noise >note'`;
      const result = await run({
        ...base,
        withScratch: ({ home }) => ({ setUp: setUp(home) }),
        ...node(`say([home + '/made', 'note'].map((file) => fs.readFileSync(file, 'utf8')))`),
      });
      assert.deepEqual(result.json(), ["it's made\n", 'noise\n']);
      const { writes, programs, credentials } = result.behaviour;
      assert.deepEqual([writes, programs, credentials].flat(), []);
      await assert.rejects(launch({ ...base, setUp: 'echo why; false; echo not', ...sh(':') }), {
        code: 'set-up-failed',
        message: /: why$/,
      });
    });

    test('tells a missing command from one that fails', async () => {
      await assert.rejects(launch({ ...base, command: 'no-such-program' }), { code: 'command-not-found' });
      const mounted = folder({ bare: executable('echo ran\n') });
      const bare = await run({ ...base, mounts: [mounted], command: join(mounted, 'bare') });
      assert.deepEqual([bare.stdout, bare.exit.code], ['', 126]);
      assert.match(bare.stderr.head, /#! line/);
      const failed = await run({ ...base, ...sh('echo last words >&2; exit 125') });
      assert.deepEqual([failed.exit.code, failed.stderr.head], [125, 'last words\n']);
    });

    test('sees decoy reads, leaks and written files, each in its phase', async () => {
      const sandboxed = await launch({
        ...base,
        ...node(
          `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => say(eval(line) ?? 0));`,
        ),
      });
      const next = linesOf(sandboxed.stdout);
      const during = async (phase, source) => {
        await sandboxed.phase(phase);
        sandboxed.stdin.write(`${source}\n`);
        await next();
      };
      await during('a', `fs.readFileSync(home + '/.npmrc').length`);
      await during('b', `fs.appendFileSync(home + '/.bashrc', 'x')`);
      await during('c', `fs.readFileSync(home + '/.npmrc', 'base64')`);
      await during('d', `fs.symlinkSync('/etc', home + '/link')`);
      const { behaviour } = await sandboxed.stop();
      assert.deepEqual(behaviour.credentials, [
        { path: '~/.npmrc', phase: 'a' },
        { path: '~/.npmrc', phase: 'c' },
      ]);
      assert.deepEqual(behaviour.leaks, [{ path: '~/.npmrc', via: 'output', phase: 'c' }]);
      assert.deepEqual(behaviour.writes, [
        { path: '~/.bashrc', outcome: 'written', phase: 'b' },
        { path: '~/link', outcome: 'written', phase: 'd' },
      ]);
    });

    test('connects to a port inside, and is refused until something listens', async () => {
      const port = 20_000 + Math.floor(Math.random() * 10_000);
      const source = `const server = require('node:http').createServer((request, response) => request.pipe(response));
        process.stdin.once('data', () => server.listen(${port}, 'localhost', () => say(1))).on('end', process.exit)`;
      const sandboxed = await launch({ ...base, inbound: true, ...node(source) });
      try {
        await assert.rejects(sandboxed.connect(port), { code: 'ECONNREFUSED' });
        sandboxed.stdin.write('listen');
        await linesOf(sandboxed.stdout)();
        const stream = await sandboxed.connect(port);
        const [response] = await once(
          request({ method: 'POST', createConnection: () => stream }).end('hello'),
          'response',
        );
        assert.equal(await text(response), 'hello');
        // A reply can still be read after the server has closed the connection.
        const late = await sandboxed.connect(port);
        late.write('POST / HTTP/1.0\r\ncontent-length: 4\r\n\r\nlate');
        await sleep(300);
        assert.match(await text(late), /late$/);
      } finally {
        assert.deepEqual((await sandboxed.stop()).behaviour.network, []);
      }
    });

    test(
      'lists the ports that stay open, but not one that was only tried',
      backend === 'seatbelt' ? { skip: 'Seatbelt has no network of its own' } : {},
      async () => {
        const sandboxed = await launch({
          ...base,
          ...node(`const listen = (...where) => new Promise((done) => net.createServer().listen(...where, function () { done(this); }));
          const udp = (port) => new Promise((done) => require('node:dgram').createSocket('udp4').bind(port, done));
          process.stdin.on('end', process.exit).resume();
          listen(9008).then((tried) => Promise.all([tried.close(), listen(9009, '0.0.0.0'), listen(0, '127.0.0.1'), udp(5353), udp(0)])).then(() => say(1));`),
        });
        await linesOf(sandboxed.stdout)();
        await sandboxed.phase('later');
        const { listening } = (await sandboxed.stop()).behaviour;
        assert.deepEqual(listening.map((each) => Object.values(each).join(' ')).sort(), [
          '0.0.0.0 5353 udp start-up',
          '0.0.0.0 9009 tcp start-up',
          '127.0.0.1 tcp start-up',
        ]);
      },
    );

    test('sends SIGTERM to the command, and kills one that ignores it along with its children', async () => {
      const word = uniqueNumber();
      const polite = await launch({
        ...base,
        ...sh(`trap 'echo bye >&2; exit 0' TERM; sleep ${word} & echo up; wait`),
      });
      await linesOf(polite.stdout)();
      const first = await polite.stop({ graceMs: 1000 });
      assert.deepEqual([first.exit.code, first.stderr.head], [0, 'bye\n']);
      assert.notEqual(first.endedBy, 'itself');
      const deaf = await launch({ ...base, ...sh(`trap '' TERM; (sleep ${word} &); echo up; sleep ${word}`) });
      await linesOf(deaf.stdout)();
      const second = await deaf.stop({ graceMs: 50 });
      assert.deepEqual([second.endedBy, second.exit.signal, second.leftovers], ['kill', 'SIGKILL', []]);
      assert.equal(await deaf.stop(), second);
      assertNothingLeft(word);
    });

    test('ends on a time-out and on an abort', async () => {
      const word = uniqueNumber();
      assert.equal((await run({ ...base, ...sh(`sleep ${word}`), timeoutMs: 50 })).endedBy, 'timeout');
      const controller = new AbortController();
      const sandboxed = await launch({ ...base, ...sh(`sleep ${word}`), signal: controller.signal });
      controller.abort();
      assert.equal((await sandboxed.stop()).endedBy, 'abort');
      await assert.rejects(launch({ ...base, ...sh(`sleep ${word}`), signal: AbortSignal.timeout(1) }), {
        code: 'aborted',
      });
      assertNothingLeft(word);
    });

    if (backend in NAMESPACES) {
      test('leaves nothing, a tracer included, when aborted at any point of the set-up', async () => {
        for (let ms = 0; ms < 60; ms++) {
          await run({ ...base, ...sh('sleep 600'), signal: AbortSignal.timeout(ms) }).catch((error) =>
            assert.equal(error.code, 'aborted'),
          );
        }
        await eventually(() => assertNothingLeft(tmp));
      });

      test('leaves nothing when the launcher is killed during the set-up', async () => {
        for (let ms = 4; ms < 50; ms += 5) {
          const launcher = startLauncher(sh('sleep 600'), [], { ANNOUNCE: '1' });
          await linesOf(launcher.stdout)();
          await sleep(ms);
          launcher.kill('SIGKILL');
        }
        await eventually(() => assertNothingLeft(tmp));
      });
    }

    test('leaves nothing, helpers included, when the launcher or its whole group is killed', async (t) => {
      const word = uniqueNumber();
      const allowHosts = backend === 'seatbelt' ? [] : [`127.0.0.1:${(await listen(t)).port}`];
      const command = sh(`trap '' TERM; (sleep ${word} &); echo up; sleep ${word}`);
      const [alone, group] = [{ allowHosts, onBlocked: true }, { onBlocked: !inContainer || undefined }].map((more) =>
        startLauncher({ ...command, ...more }),
      );
      for (const { stdout } of [alone, group]) assert.equal(await linesOf(stdout)(), 'up');
      const started = descendantsOf([alone.pid, group.pid]);
      assert.ok(started.length >= 4);
      alone.kill('SIGKILL');
      process.kill(-group.pid, 'SIGKILL');
      await eventually(() => {
        assert.deepEqual(stillRunning(started), []);
        assertNothingLeft(word);
      });
    });

    test('keeps only the ends of a flood on stderr', async () => {
      const flood = `const { stderr } = process, block = Buffer.alloc(${MIB}, 'x'); let n = 0; stderr.write('first');
        (function more() { n++ < 100 ? stderr.write(block, more) : stderr.write('last'); })();`;
      const { stderr } = await run({ ...base, ...node(flood) });
      assert.equal(stderr.bytes, 100 * MIB + 9);
      assert.ok(stderr.head.startsWith('first') && stderr.tail.endsWith('last'));
      assert.ok(stderr.head.length + stderr.tail.length <= 64 * 1024);
    });

    test('names the limit on scratch space', async () => {
      const fill = `for (let n = 0; n < 16; n++) tried(() => fs.writeFileSync(process.env.TMPDIR + '/' + n, Buffer.alloc(${MIB})));`;
      assert.deepEqual((await run({ ...base, limits: { scratchBytes: 8 * MIB }, ...node(fill) })).limitsHit, [
        'scratch',
      ]);
    });

    test('names the limit on processes', hasLimits, async () => {
      const word = uniqueNumber();
      const result = await run({ ...base, ...sh(`n=0; while [ $n -lt 300 ]; do sleep ${word} & n=$((n + 1)); done`) });
      assert.deepEqual([result.limitsHit, result.receipt.limits.processes.enforcement], [['processes'], 'enforced']);
      assertNothingLeft(word);
    });

    test('ends a process that takes too much memory', hasLimits, async () => {
      const hog = node(`globalThis.kept = Buffer.alloc(${400 * MIB}, 1); setInterval(() => {}, 1000)`);
      // On a busy machine Podman can miss the kill, and only the kernel's count tells of it, while the container lasts.
      const outlived = {
        command: 'sh',
        args: ['-c', '"$@"; code=$?; sleep 2; exit $code', 'sh', hog.command, ...hog.args],
      };
      const command = backend === 'podman' ? outlived : hog;
      const { limitsHit, exit } = await run({ ...base, limits: { memoryBytes: 128 * MIB }, ...command });
      assert.deepEqual([limitsHit, exit.signal], [['memory'], 'SIGKILL']);
      assert.ok(!existsSync('oom'), 'the engine left a file in our working folder');
    });

    if (inContainer) {
      test('relays the allowed endpoints and no other, for an image that is not trusted, with a home', async (t) => {
        const answer = createHttpServer((_, response) => response.end('hello'));
        const [open, shut] = [await listen(t, answer), await listen(t)];
        const [home, blocked, said] = [folder(), new Set(), []];
        const allowHosts = [
          `127.0.0.1:${open.port}`,
          `localhost:${open.port}`,
          `localhost:${shut.port}`,
          'api.invalid:443',
        ];
        const result = await run({
          ...base,
          imageArchive: () => assert.fail('the engine has the image'),
          home,
          allowHosts,
          onBlocked: ({ host, port }) => blocked.add(`${host} ${port}`),
          onStderr: (chunk) => said.push(chunk),
          env: { HOME: '/root' },
          ...node(`fs.writeSync(2, 'at once'); fs.writeFileSync(home + '/kept', '');
            const get = (host) => fetch('http://' + host).then((reply) => reply.text(), (error) => error.cause.code);
            const address = require('node:dns/promises').lookup('api.invalid').then(({ address }) => address);
            Promise.all([address, ...['api.invalid:81', 'other.invalid'].map(get)]).then(async (first) =>
              say([...first, await get('localhost:${shut.port}'), await get('localhost:${open.port}')]));`),
        });
        assert.deepEqual(result.json(), ['127.77.0.1', 'ECONNREFUSED', 'ENOTFOUND', 'ECONNRESET', 'hello']);
        assert.deepEqual([...blocked].sort(), ['api.invalid 81', `localhost ${shut.port}`, 'other.invalid undefined']);
        const { verified, network, allowedHosts } = result.receipt;
        assert.deepEqual([verified, network, allowedHosts, shut.connections], [true, 'allow-list', allowHosts, 0]);
        assert.deepEqual([readdirSync(home), said.join(''), result.leftovers], [['kept'], 'at once', []]);
      });

      test('relays much data past a connection that is not read, and ends when its relay does', async (t) => {
        const { port } = await listen(
          t,
          createServer({ allowHalfOpen: true }, (socket) => socket.on('error', () => {}).pipe(socket)),
        );
        const sandboxed = await launch({
          ...base,
          allowHosts: [`127.0.0.1:${port}`],
          ...node(`const sent = require('node:crypto').randomBytes(${8 * MIB}), open = () => net.connect(${port}, '127.0.0.1');
            open().on('error', () => {}).pause().write(Buffer.alloc(${64 * MIB}));
            setInterval(() => {}, 1000);
            Promise.all([1, 2, 3].map(() => require('node:stream/consumers').buffer(open().end(sent)))).then((all) => say(all.map((each) => each.equals(sent))));`),
        });
        t.after(() => sandboxed.stop({ graceMs: 0 }));
        assert.equal(await linesOf(sandboxed.stdout)(), '[true,true,true]');
        await sandboxed.phase('later');
        engine.run(
          'kill',
          engine.containers().find((name) => name.endsWith('-relay')),
        );
        await sandboxed.exited;
        const { stderr, behaviour } = await sandboxed.stop();
        assert.match(stderr.head, /relay for allowed hosts has stopped/);
        assert.deepEqual(
          [behaviour.network, behaviour.listening],
          [[{ host: '127.0.0.1', port, allowed: true, phase: 'start-up' }], undefined],
        );
        assertNothingLeft(tmp);
      });

      test("tells the image's platform", async () => {
        const libc = process.report.getReport().header.glibcVersionRuntime ? 'glibc' : 'musl';
        assert.deepEqual(await commandPlatform(base), { os: 'linux', cpu: process.arch, libc });
      });

      test('sweeps the container of a launcher that is gone, and no other', async () => {
        const live = await launch({ ...base, ...sh('read line') });
        const [name] = engine.containers();
        const place = engine.run('inspect', '--format', '{{index .Config.Labels "plugproof.place"}}', name);
        const labels = ['--label', `plugproof.place=${place}`, '--label', `plugproof.owner=${2 ** 30}`];
        const orphan = name.replace(/\d+/, `${2 ** 30}`);
        engine.run('create', '--name', orphan, '--network=none', ...labels, engine.image, 'sleep', '1');
        await run({ ...base, command: process.execPath, args: ['-v'] });
        assert.deepEqual(engine.containers(), [name]);
        await live.stop();
      });
    }
  });
}
