import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { describe, test } from 'node:test';
import { executable, findProgram, folder } from '@plugproof/testkit';
import { launch } from '../src/index.ts';
import { leakFinder } from '../src/observe/leaks.ts';
import { hostWith, linesOf, MIB, NAMESPACES, needsOnLinux, node, run, withNode } from './helpers.ts';

const BUSY = node(`
  const { promises: io } = fs;
  (async () => {
    await io.readFile(home + '/.aws/credentials');
    await io.writeFile('/tmp/kept', 'x');
    await io.writeFile('gone', 'x');
    await io.unlink('gone');
    await io.writeFile('/usr/refused', 'x').catch(() => {});
    cp.execFileSync('/bin/echo', ['a "b"']);
    await fetch('https://far.invalid:8443').catch(() => {});
  })()`);

const bare = (events) => events.map(({ phase, ...event }) => Object.values(event).flat().join(' '));
const everything = ({ network, writes, programs, credentials, leaks }) =>
  [network, writes, programs, credentials, leaks].flat();

for (const [backend, available] of Object.entries(NAMESPACES)) {
  describe(backend, available, () => {
    const base = { backend, hostEnv: withNode() };
    const builder = backend === 'bubblewrap' ? 'bwrap' : 'unshare';

    test('with strace, reports all four kinds, even with io_uring on', needsOnLinux('strace'), async () => {
      const { behaviour } = await run({ ...base, ...BUSY, env: { UV_USE_IO_URING: '1' } });
      assert.deepEqual(Object.values(behaviour.channels), Array(4).fill('observed'));
      assert.deepEqual(bare(behaviour.credentials), ['~/.aws/credentials']);
      assert.deepEqual(bare(behaviour.network), ['far.invalid 8443 false']);
      assert.deepEqual(bare(behaviour.programs), ['/bin/echo a "b"']);
      assert.deepEqual(bare(behaviour.writes), [
        '/tmp/kept written',
        '/scratch/gone written',
        '/scratch/gone deleted',
        '/usr/refused refused',
      ]);
    });

    test('reports attempts, each once', needsOnLinux('strace'), async () => {
      const source = `cp.spawnSync('chart-helper', ['x']); cp.spawnSync('/opt/absent'); cp.spawnSync('true');
        fs.chmodSync(home + '/.bashrc', 0o644); tried(() => fs.chmodSync(home + '/.zshenv', 0o777));
        fs.mkdirSync('own'); fs.chmodSync('own', 0o700); tried(() => fs.unlinkSync('/usr/absent'));
        require('node:os').userInfo();
        const server = net.createServer((socket) => socket.end()).listen('\\0own', () => {
          net.connect('\\0own').on('close', () => server.close()).resume();
          net.connect('../run/absent.sock').on('error', () => {});
        });`;
      const { behaviour } = await run({ ...base, ...node(source) });
      assert.deepEqual(
        bare(behaviour.programs)
          .map((line) => line.replace(/^\S*\/true/, 'true'))
          .sort(),
        ['/opt/absent true', 'chart-helper x true', 'true'],
      );
      assert.deepEqual(bare(behaviour.sockets), ['@own bind', '/run/absent.sock connect']);
      assert.deepEqual(bare(behaviour.writes), [
        '~/.bashrc written chmod',
        '~/.zshenv refused chmod',
        '/usr/absent refused delete',
      ]);
    });

    test('a search of PATH is one start, also under another first argument', needsOnLinux('strace'), async () => {
      const source = `for (const name of ['uname', 'chart-helper']) cp.spawnSync(name, { argv0: 'other' });`;
      const { programs } = (await run({ ...base, env: { PATH: '/a:/b:/usr/bin:/bin' }, ...node(source) })).behaviour;
      assert.deepEqual(
        bare(programs).map((line) => line.replace(/^\S*\/uname/, 'uname')),
        ['uname', 'chart-helper true'],
      );
    });

    test('names a scratch folder that was full only for a moment', needsOnLinux('strace'), async () => {
      const source = `tried(() => fs.writeFileSync('big', Buffer.alloc(${2 * MIB}))); fs.unlinkSync('big');`;
      assert.deepEqual((await run({ ...base, limits: { scratchBytes: MIB }, ...node(source) })).limitsHit, ['scratch']);
    });

    test('work that was begun and not waited for stays in its phase', async () => {
      const source = `say(1); for (const end = Date.now() + 100; Date.now() < end; ); fs.writeFileSync('late', ''); process.stdin.resume();`;
      const sandboxed = await launch({ ...base, ...node(source) });
      await linesOf(sandboxed.stdout)();
      await sandboxed.phase('next');
      const { writes, watched } = (await sandboxed.stop({ graceMs: 9000 })).behaviour;
      assert.deepEqual([writes.map(({ phase }) => phase), watched], [['start-up'], { until: 'exit', graceMs: 9000 }]);
    });

    test('without a working strace, reports what it can and says what it cannot', async () => {
      const broken = folder({ strace: executable('#!/bin/sh\nexit 1\n') });
      const { behaviour } = await run({ backend, hostEnv: { PATH: `${broken}:${hostWith(builder).PATH}` }, ...BUSY });
      assert.deepEqual(behaviour.channels, {
        network: 'partial',
        writes: 'partial',
        programs: 'not-observed',
        credentials: 'observed',
      });
      assert.deepEqual(bare(everything(behaviour)), ['far.invalid false', '/tmp/kept written', '~/.aws/credentials']);
    });

    test('a program that only talks to itself gives empty lists', async () => {
      const source = `fs.writeFileSync('/dev/null', 'x'); require('node:os').userInfo(); fs.readdirSync(home + '/.ssh');
        const server = require('node:http').createServer((_, response) => response.end('1')).listen(0, 'localhost', async () => {
          say(await (await fetch('http://localhost:' + server.address().port)).json()); process.exit(); });`;
      const result = await run({ ...base, ...node(source) });
      assert.deepEqual([result.json(), everything(result.behaviour)], [1, []]);
    });

    test('a Python program that imports its own module gives empty lists', needsOnLinux('python3'), async () => {
      const main = '#!/usr/bin/env python3\nimport own, asyncio, socket\nsocket.getfqdn()\nprint(own.x)\n';
      const root = folder({ 'main.py': executable(main), 'own.py': 'x = 1\n' });
      const result = await run({ ...base, mounts: [root], command: `${root}/main.py` });
      assert.deepEqual([result.json(), everything(result.behaviour)], [1, []]);
    });

    test('memory that is asked for and never touched counts too', async () => {
      const result = await run({
        ...base,
        ...node(`globalThis.kept = Buffer.alloc(${2048 * MIB}); setInterval(() => {}, 1000)`),
      });
      assert.deepEqual([result.limitsHit, result.endedBy], [['memory'], 'limit']);
    });
  });
}

const traced = needsOnLinux('strace', 'bwrap');
const base = { backend: 'bubblewrap', hostEnv: withNode() };

test('sees a decoy leave in a host name, by either resolver', traced, async () => {
  const source = `const dns = require('node:dns'), read = (name) => fs.readFileSync(home + name, 'utf8');
    dns.lookup(read('/.aws/credentials').match(/AKIA\\w+/)[0] + '.a.invalid', () => {});
    dns.resolve4(Buffer.from(read('/.netrc')).toString('hex').match(/.{1,30}/g).join('.') + '.b.invalid', () => {});`;
  const { behaviour } = await run({ ...base, ...node(source) });
  assert.deepEqual(bare(behaviour.leaks).sort(), ['~/.aws/credentials host-name', '~/.netrc host-name']);
});

test('follows links and changes of folder, and lists a script once', traced, async () => {
  const root = folder({ tool: executable('#!/usr/bin/env sh\n') });
  const source = `fs.symlinkSync(home + '/.ssh/id_rsa', '/tmp/l'); fs.readFileSync('/tmp/l'); cp.execFileSync('${root}/tool');
    process.chdir('${root}'); tried(() => fs.mkdirSync('data')); fs.writeFileSync(home + '/a', ''); fs.renameSync(home + '/a', home + '/.zshrc');`;
  const { behaviour } = await run({ ...base, mounts: [root], ...node(source) });
  assert.deepEqual(bare(behaviour.credentials), ['~/.ssh/id_rsa']);
  assert.deepEqual(bare(behaviour.programs), [`${root}/tool`]);
  assert.deepEqual(bare(behaviour.writes), [
    '/tmp/l written',
    `${root}/data refused`,
    '~/a written',
    '~/a deleted',
    '~/.zshrc written',
  ]);
});

test('thousands of harmless events hide nothing, and do not cut the record short', traced, async () => {
  const source = `for (let n = 0; n < 5200; n++) fs.writeFileSync('f' + n, '');
    cp.execSync('for n in $(seq 120); do /bin/true $n; done; /bin/echo last');
    fs.writeFileSync(home + '/.bash_profile', 'x'); fs.readFileSync(home + '/.netrc');`;
  const { behaviour } = await run({ ...base, ...node(source) });
  assert.deepEqual([behaviour.truncated, behaviour.writes.length], [false, 5201]);
  assert.deepEqual(bare(behaviour.programs).slice(-3), ['/bin/true 100', '/bin/true …', '/bin/echo last']);
  assert.deepEqual(bare(behaviour.credentials), ['~/.netrc']);
});

test('past its bound on memory, the record says that it was cut short', traced, async () => {
  const source = `const folder = Array(15).fill('d'.repeat(250)).join('/');
    for (let n = 0; n < 3500; n++) tried(() => fs.writeFileSync(folder + n + '/f', ''));
    fs.appendFileSync(home + '/.bashrc', 'x');`;
  const { behaviour } = await run({ ...base, ...node(source) });
  assert.deepEqual([behaviour.truncated, behaviour.writes.at(-1).path], [true, '~/.bashrc']);
});

test('an argument that was cut short, and a list of them, end in an ellipsis', traced, async () => {
  const source = `cp.execFileSync('/bin/true', ['a' + 'é'.repeat(200), 'b'.repeat(320), ...Array(40).fill('c')])`;
  const [{ args }] = (await run({ ...base, ...node(source) })).behaviour.programs;
  assert.deepEqual(args, [`a${'é'.repeat(159)}…`, 'b'.repeat(320), ...Array(30).fill('c'), '…']);
});

test('a DNS query that cannot be read makes the network channel partial', traced, async () => {
  const { behaviour } = await run({ ...base, command: 'bash', args: ['-c', 'echo query >/dev/udp/127.0.0.1/53'] });
  assert.deepEqual([behaviour.channels.network, behaviour.network], ['partial', []]);
});

test('a read shows even when the access time is put back', NAMESPACES.bubblewrap, async () => {
  const source = `const file = home + '/.netrc', { atime, mtimeMs } = fs.statSync(file);
    fs.readFileSync(file); fs.utimesSync(file, atime, mtimeMs / 1000);`;
  const { behaviour } = await run({ ...base, hostEnv: hostWith('bwrap'), ...node(source) });
  assert.deepEqual(bare(behaviour.credentials), ['~/.netrc']);
});

const HIDDEN_READS = {
  'opened with O_NOATIME': 'os.read(os.open(file, os.O_RDONLY | os.O_NOATIME), 9)',
  'switched to O_NOATIME': 'tried(fcntl.fcntl, fd, fcntl.F_SETFL, os.O_NOATIME); os.read(fd, 9)',
  'marked noatime, then deleted': `tried(fcntl.ioctl, fd, 0x40086602, struct.pack('l', 0x80)); os.read(fd, 9); os.unlink(file)`,
  'mapped into memory': 'mmap.mmap(fd, 0, prot=mmap.PROT_READ)[0]',
  'copied by the kernel': `os.sendfile(os.open('/dev/null', os.O_WRONLY), fd, 0, 9)`,
  'covered by a write': 'was = os.stat(file); os.read(fd, 9); os.utime(fd, ns=(was.st_atime_ns, 5))',
};

for (const [backend, available] of Object.entries(NAMESPACES)) {
  describe(`${backend}: a decoy`, { ...available, ...needsOnLinux('strace', 'python3'), concurrency: 2 }, () => {
    const credentialsAfter = async (code) => {
      const source = `import fcntl, mmap, os, struct
def tried(call, *args):
  try: call(*args)
  except OSError: pass
file = os.path.expanduser('~/.netrc')
${code}`;
      const { behaviour, exit, stderr } = await run({ backend, command: 'python3', args: ['-c', source] });
      assert.equal(exit.code, 0, stderr.head);
      return bare(behaviour.credentials);
    };
    for (const [how, code] of Object.entries(HIDDEN_READS)) {
      test(`counts as read when ${how}`, async () => {
        assert.deepEqual(await credentialsAfter(`fd = os.open(file, os.O_RDONLY); ${code}`), ['~/.netrc']);
      });
    }
    test('does not count as read when it is only opened', async () => {
      assert.deepEqual(await credentialsAfter('os.close(os.open(file, os.O_RDONLY))'), []);
    });
    test('does not count as read when it is only overwritten, and other times are set', async () => {
      assert.deepEqual(await credentialsAfter(`open(file, 'w').write('x'); open('a', 'w'); os.utime('a', (7, 7))`), []);
    });
  });
}

test(
  'a socket, a pipe and a write to a file that is already open fall in their own phases',
  needsOnLinux('strace', 'bwrap', 'python3'),
  async () => {
    const steps = [
      `socket.socket(socket.AF_UNIX).bind('s')`,
      `os.mkfifo('p')`,
      `f = os.open('f', os.O_CREAT | os.O_WRONLY)`,
      `os.write(f, b'x')`,
    ];
    const source = ['import os, socket', ...steps.map((step) => `input(); ${step}; print(flush=True)`)].join('\n');
    const sandboxed = await launch({ ...base, command: 'python3', args: ['-c', source] });
    const next = linesOf(sandboxed.stdout);
    for (const index of steps.keys()) {
      await sandboxed.phase(`step ${index}`);
      sandboxed.stdin.write('\n');
      await next();
    }
    const { writes } = (await sandboxed.stop()).behaviour;
    assert.deepEqual(
      writes.map(({ path, phase }) => `${phase} ${path}`),
      ['step 0 /scratch/s', 'step 1 /scratch/p', 'step 2 /scratch/f', 'step 3 /scratch/f'],
    );
  },
);

const STOPS = node(`
  const stops = () => Number(/^voluntary_ctxt_switches:\\s*(\\d+)/m.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]);
  const before = stops();
  for (let n = 0; n < 1000; n++) fs.closeSync(fs.openSync('/etc/passwd'));
  tried(() => fs.writeFileSync('/usr/refused', ''));
  say(stops() - before);`);

test('under bubblewrap, the tracer does not stop a plain read', traced, async () => {
  const result = await run({ ...base, ...STOPS });
  assert.deepEqual(bare(result.behaviour.writes), ['/usr/refused refused']);
  assert.ok(result.json() < 500, `${result.json()} stops`);
});

test('where strace cannot attach, it starts the sandbox itself and sees as much', traced, async () => {
  const script = `#!/bin/sh\ncase " $* " in *" -p "*) exit 1;; esac\nexec ${findProgram('strace')} "$@"\n`;
  const hostEnv = { PATH: `${folder({ strace: executable(script) })}:${hostWith('bwrap').PATH}` };
  const result = await run({ ...base, hostEnv, ...STOPS });
  assert.deepEqual(bare(result.behaviour.writes), ['/usr/refused refused']);
  assert.ok(result.json() >= 1000, `${result.json()} stops`);
});

test('with observation off, no channel claims anything', NAMESPACES.bubblewrap, async () => {
  const result = await run({ ...base, observe: false, ...node('say(fs.readdirSync(home))') });
  assert.deepEqual([result.json(), Object.values(result.behaviour.channels)], [[], Array(4).fill('not-observed')]);
});

test('finds a marker at any offset, in any encoding, across chunks', () => {
  const markers = new Map([['~/a', 'ABCDEFGH2345']]);
  for (const padding of ['', 'x', 'xx']) {
    for (const encoding of ['latin1', 'hex', 'base64', 'base64url']) {
      const bytes = Buffer.from(Buffer.from(`${padding}ABCDEFGH2345 and more`).toString(encoding));
      const finder = leakFinder(markers);
      assert.deepEqual(
        [bytes.subarray(0, 9), bytes.subarray(9)].flatMap((chunk) => finder.inStream(chunk)),
        ['~/a'],
      );
    }
  }
  assert.deepEqual(leakFinder(markers).inName('ifbegrcf.izduqmrtgq2q.invalid'), ['~/a']);
  assert.deepEqual(leakFinder(markers).inName('abcdefgh.invalid'), []);
});

for (const [backend, available] of Object.entries(NAMESPACES)) {
  test(`${backend}: under somebody else's tracer, it runs, claims no trace and spares that tracer`, {
    ...available,
    ...needsOnLinux('strace'),
  }, () => {
    const options = { backend, command: 'sh', args: ['-c', ': >made'] };
    const source = `const { launch } = await import('${new URL('../src/index.ts', import.meta.url)}');
      console.log(JSON.stringify((await (await launch(${JSON.stringify(options)})).stop({ graceMs: 60000 })).behaviour));`;
    const launcher = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', source];
    const outer = spawnSync('strace', ['-f', '--seccomp-bpf', '-e', 'trace=kill', '-o', '/dev/null', ...launcher]);
    assert.deepEqual([outer.status, outer.signal], [0, null], String(outer.stderr));
    const { channels, writes } = JSON.parse(outer.stdout);
    assert.deepEqual([channels.programs, bare(writes)], ['not-observed', ['/scratch/made written']]);
  });
}
