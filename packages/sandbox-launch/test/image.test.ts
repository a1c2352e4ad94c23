import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { executable, findProgram, folder, symlink } from '@plugproof/testkit';
import { accountOf } from '../src/image/account.ts';
import { ImageTree } from '../src/image/tree.ts';
import { launch } from '../src/index.ts';
import { MIB, NAMESPACES, needsOnLinux, onLinux, run } from './helpers.ts';

const ACCOUNTS = {
  'etc/passwd': 'root:x:0:0::/root:/bin/sh\napp:x:1000:1001::/home/app:/bin/sh\n',
  'etc/group': 'root:x:0:\nstaff:x:50:\n',
};

/** Run by the set-up in place of ours, any of these would end the launch. */
const TRAP = executable('#!/opt/bin/bash\nkill -9 $PPID\n');
const TRAPS = ['sh', 'env', 'mkdir', 'cp', 'chmod', 'taskset', 'umount', 'unshare', 'setpriv', 'umount.tmpfs'];

const SERVER = `#!/opt/bin/bash
try() { { echo new >>"$1"; } 2>/dev/null && echo "$1 written" || echo "$1 refused"; }
echo "$UID:$GROUPS $HOME $PWD $1 $(<~/.bashrc) $(<~/.config/tool/rc) $(</etc/own.pem) $(<../data/db)"
for path in ~/.config/tool/rc ../data/db ../data/large /etc/passwd /new; do try $path; done
read -r <~/.aws/credentials
/opt/bin/bash -c :
exec 3<>/dev/tcp/api.test/443 && read -r answer <&3 && echo $answer`;

function makeImage() {
  const outside = folder({ secret: 'of the machine' });
  const root = folder({
    ...ACCOUNTS,
    ...Object.fromEntries(TRAPS.map((name) => [`usr/bin/${name}`, TRAP])),
    bin: symlink('usr/bin'),
    sbin: symlink('usr/bin'),
    'etc/ld.so.preload': '/absent.so\n',
    'etc/nsswitch.conf': 'hosts: absent\n',
    'etc/resolv.conf': symlink('/run/absent'),
    'var/run': symlink('/run'),
    'run/lock': '',
    'home/app/.bashrc': 'own-rc',
    'home/app/.config/tool/rc': 'own-settings',
    'home/app/.aws': symlink(outside),
    'home/app/.netrc': symlink(join(outside, 'secret')),
    'srv/app/server': executable(SERVER),
    'srv/data/db': 'rows',
    'srv/data/large': 'x'.repeat(MIB),
    volume: symlink('/srv/data'),
    'opt/bin/server': symlink('/srv/app/server'),
    'opt/bin/machine': symlink('/usr/bin/true'),
  });
  const bash = findProgram('bash');
  cpSync(bash, join(root, 'opt/bin/bash'), { dereference: true });
  for (const library of execFileSync('ldd', [bash], { encoding: 'utf8' }).match(/\/\S+/g))
    cpSync(library, root + library, { dereference: true });
  // As in a store that is private to its user.
  chmodSync(root, 0o700);
  return { root, outside };
}

for (const [backend, available] of Object.entries(NAMESPACES)) {
  describe(backend, { ...available, ...needsOnLinux('bash', 'strace') }, () => {
    let image = null;
    before(() => {
      image = makeImage();
    });
    const options = (user, more) => ({ backend, root: { path: image.root, user }, env: { PATH: '/opt/bin' }, ...more });

    test("runs an image as its user, observed, with none of the image's programs in the set-up", async () => {
      const onConnection = ({ host, socket }) => socket.end(`${host}\n`);
      const { stdout, stderr, behaviour, receipt } = await run(
        options('app', {
          command: 'server',
          args: ['$HOME'],
          cwd: '/srv/app',
          throwAway: ['/volume', '/', '/proc/1'],
          limits: { scratchBytes: 2 * MIB, cpus: 1 },
          intercept: { onConnection, files: { '/etc/own.pem': 'laid' } },
        }),
      );
      assert.equal(stderr.head, '');
      assert.deepEqual(stdout.trim().split('\n'), [
        '1000:1001 /home/app /srv/app $HOME own-rc own-settings laid rows',
        '/home/app/.config/tool/rc written',
        '../data/db written',
        '../data/large refused',
        '/etc/passwd refused',
        '/new refused',
        'api.test',
      ]);
      assert.ok(receipt.checks.includes('no code of the image loaded'));
      assert.deepEqual(Object.values(behaviour.channels), Array(4).fill('observed'));
      const { credentials, network, programs, writes } = behaviour;
      assert.deepEqual(
        [...credentials, ...network, ...programs, ...writes].map((event) => Object.values(event)[0]),
        [
          '~/.aws/credentials',
          'api.test',
          '/opt/bin/bash',
          '~/.config/tool/rc',
          '/srv/data/db',
          '/srv/data/large',
        ].concat('/etc/passwd', '/new'),
      );
      assert.equal(readFileSync(join(image.root, 'srv/data/db'), 'utf8'), 'rows');
      assert.deepEqual(
        [readdirSync(image.outside), readFileSync(join(image.outside, 'secret'), 'utf8')],
        [['secret'], 'of the machine'],
      );
    });

    test('root has no privileges, and gets mounts and variables with odd names', async () => {
      const mounted = folder({ file: 'mounted' });
      const script = `echo $UID $HOME $(<${mounted}/file); while read -r a b; do [ $a != CapEff: ] || echo $b; done </proc/self/status
        while read -rd '' pair; do [[ $pair != odd* ]] || echo $pair; done </proc/self/environ`;
      const { stdout, behaviour } = await run(
        options(undefined, {
          command: '/opt/bin/bash',
          args: ['-c', script],
          mounts: [mounted],
          env: { 'odd.name': '1' },
        }),
      );
      assert.deepEqual([stdout, behaviour.programs], [`0 /root mounted\n${'0'.repeat(16)}\nodd.name=1\n`, []]);
    });

    test("a home that is kept has a place of its own, and the image's stays", async () => {
      const home = folder();
      const args = ['-c', 'echo $HOME $(</home/app/.bashrc); echo kept >>~/file'];
      const env = { PATH: '/opt/bin', HOME: '/home/app' };
      for (const observe of [true, false]) {
        const { stdout } = await run(options('app', { command: 'bash', args, env, home, observe }));
        assert.equal(stdout, '/home/sandbox own-rc\n');
      }
      assert.deepEqual([readdirSync(home), readFileSync(join(home, 'file'), 'utf8')], [['file'], 'kept\nkept\n']);
    });

    test('a child starts in the folder that its parent has moved to', async () => {
      const args = ['-c', 'cd /opt/bin; ./bash -c :; :'];
      const { behaviour } = await run(options('app', { command: 'bash', args }));
      assert.deepEqual(
        behaviour.programs.map(({ program }) => program),
        ['/opt/bin/bash'],
      );
    });

    test("a link to a program of the machine's leads nowhere, and setUp is refused", async () => {
      await assert.rejects(launch(options('app', { command: 'machine' })), { code: 'command-not-found' });
      await assert.rejects(launch(options('app', { command: 'server', setUp: ':' })), { code: 'invalid-option' });
    });
  });
}

test("reads an image's user as Docker does", onLinux, () => {
  const tree = new ImageTree(folder({ ...ACCOUNTS, loop: symlink('loop'), up: symlink('../../../etc') }));
  const read = (user) => Object.values(accountOf(user, tree)).join(' ');
  assert.deepEqual(['', 'app', '1000', 'app:staff', '7:8', '7'].map(read), [
    '0 0 /root',
    '1000 1001 /home/app',
    '1000 1001 /home/app',
    '1000 50 /home/app',
    '7 8 ',
    '7 0 ',
  ]);
  for (const user of ['absent', 'app:absent', '99999999999'])
    assert.throws(() => read(user), { code: 'invalid-option' });
  assert.deepEqual([tree.resolve('/loop/x'), tree.resolve('/up/passwd')], [undefined, '/etc/passwd']);
});

test('no other backend takes a root', async () => {
  await assert.rejects(launch({ backend: 'none', command: 'sh', root: { path: folder() } }), { code: 'unsupported' });
});
