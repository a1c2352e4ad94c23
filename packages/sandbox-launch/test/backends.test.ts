import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { executable, findProgram, folder } from '@plugproof/testkit';
import { limitsWith } from '../src/backends/backend.ts';
import { seatbeltArguments } from '../src/backends/seatbelt-profile.ts';
import { containerPath, withContainerPaths } from '../src/containers/command.ts';
import { containerLimits } from '../src/containers/verify.ts';
import { chooseBackend, DEFAULT_LIMITS, launch, tryBackends } from '../src/index.ts';
import { namespaceRemedy } from '../src/linux/remedy.ts';
import { commandPlatform, platformOfLoaders } from '../src/platform.ts';
import { linuxSurroundings, matchRuntime } from '../src/surroundings.ts';
import {
  eventually,
  hostWith,
  linesOf,
  NAMESPACES,
  node,
  onLinux,
  processesWith,
  run,
  sh,
  uniqueNumber,
  withNode,
} from './helpers.ts';

/** A command that leaves a mark if it ever runs unconfined. */
function marking() {
  const marks = folder();
  chmodSync(marks, 0o777);
  return { command: { command: '/bin/sh', args: ['-c', `: >${marks}/ran`] }, ran: () => existsSync(`${marks}/ran`) };
}

test('auto takes the first backend that really launches', NAMESPACES.bubblewrap, async () => {
  assert.equal(await chooseBackend({ hostEnv: hostWith('bwrap', 'unshare') }), 'bubblewrap');
  const broken = folder({
    bwrap: executable('#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n'),
  });
  const hostEnv = { PATH: `${broken}:${hostWith('unshare').PATH}` };
  assert.equal(await chooseBackend({ hostEnv }), 'unshare');
  const trials = await tryBackends({ hostEnv });
  assert.deepEqual(
    trials.map(({ backend, works }) => `${backend} ${works}`),
    ['bubblewrap false', 'unshare true', 'docker false', 'podman false'],
  );
  assert.match(trials[0].reason, /uid map/);
  assert.deepEqual([trials[1].egress, trials[1].observes.programs], [true, 'not-observed']);
});

test('with no backend, nothing runs and there is a remedy', onLinux, async () => {
  const { command, ran } = marking();
  await assert.rejects(launch({ ...command, hostEnv: hostWith() }), {
    code: 'unavailable',
    remedy: /Install bubblewrap/,
  });
  assert.equal(ran(), false);
});

test('a boundary with a hole is refused before the command starts', NAMESPACES.bubblewrap, async () => {
  const holes = [
    ['--share-net', /own namespaces/],
    ['--bind /var/tmp /mnt', /read-only but for scratch/],
    ['--ro-bind /etc /mnt', /only planned mounts/],
    ['--setenv TOKEN x', /clean environment/],
    ['--cap-add CAP_NET_RAW', /no capabilities/],
  ];
  for (const [flags, message] of holes) {
    // Puts the extra flags just before the root is sealed.
    const script = `#!/bin/sh\nfor a; do shift; [ "$a" = --remount-ro ] && set -- "$@" ${flags}; set -- "$@" "$a"; done\nexec ${findProgram('bwrap')} "$@"\n`;
    const hostEnv = { PATH: folder({ bwrap: executable(script) }), TMPDIR: folder() };
    await assert.rejects(launch({ backend: 'bubblewrap', hostEnv, command: '/bin/true' }), {
      code: 'not-verified',
      message,
    });
    assert.deepEqual(readdirSync(hostEnv.TMPDIR), []);
  }
});

test('a Seatbelt profile that confines nothing fails its self-test', onLinux, async () => {
  const passThrough = executable('#!/bin/sh\nwhile [ "$1" != /bin/sh ]; do shift; done\nexec "$@"\n');
  const { command, ran } = marking();
  const attempt = launch({
    ...command,
    backend: 'seatbelt',
    hostEnv: { PATH: folder({ 'sandbox-exec': passThrough }) },
  });
  await assert.rejects(attempt, { code: 'not-verified', message: /canary file.*write outside.*loopback listener/ });
  assert.equal(ran(), false);
});

test('no path enters the text of a Seatbelt profile', () => {
  const path = '/odd"))(allow default)';
  const args = seatbeltArguments({ readable: [path], writable: ['/scratch'], links: [], listens: false });
  assert.match(args.at(-1), /^\(version 1\)\n\(deny default\)/);
  assert.doesNotMatch(args.at(-1), /allow default|\(local ip|\(remote ip/);
  assert.ok(args.some((arg) => /^P\d+=/.test(arg) && arg.endsWith(path)));
});

test('a Seatbelt profile denies what the default leaves open, and allows sockets in scratch alone', () => {
  const args = seatbeltArguments({ readable: ['/package'], writable: ['/scratch'], links: [], listens: false });
  const lines = args.at(-1).split('\n');
  const first = (text) => lines.find((line) => line.includes(text));
  assert.deepEqual(['process-info', 'system-fcntl'].map(first), [
    '(deny process-info*)',
    '(deny system-fcntl (fcntl-command 80 110))',
  ]);
  const pathIn = (line) =>
    args.find((arg) => arg.startsWith(`${/unix-socket \(subpath \(param "(\w+)"/.exec(line)?.[1]}=`))?.split('=')[1];
  assert.deepEqual(lines.filter((line) => line.includes('network-')).map(pathIn), ['/scratch', '/scratch']);
});

test('a Seatbelt profile lets a command fill a home that is kept, but not replace it', () => {
  const args = seatbeltArguments({ readable: [], writable: ['/kept'], home: '/kept', links: [], listens: false });
  const last = args
    .at(-1)
    .split('\n')
    .findLast((line) => /file-write(\*|-unlink)/.test(line));
  const [, name] = /^\(deny file-write-unlink file-write-flags \(literal \(param "(\w+)"/.exec(last);
  assert.ok(args.includes(`${name}=/kept`));
});

test('none and custom give a clean environment, and never claim to be verified', async () => {
  for (const [backend, network] of [
    ['none', 'unrestricted'],
    ['custom', 'unknown'],
  ]) {
    const hostEnv = { ...withNode(), CANARY: 'kept' };
    const withScratch = ({ work }) => ({ env: { DATA: work } });
    const result = await run({ backend, hostEnv, withScratch, ...node('say(process.env)') });
    const { CANARY, HOME, DATA } = result.json();
    assert.deepEqual([CANARY, HOME, DATA], [undefined, result.scratch.home, result.scratch.work]);
    assert.deepEqual([result.receipt.verified, result.receipt.network, existsSync(HOME)], [false, network, false]);
    assert.deepEqual(result.receipt.limits, limitsWith(DEFAULT_LIMITS, {}));
  }
});

test('none ends a child that left its process group', onLinux, async () => {
  const word = uniqueNumber();
  const result = await run({ backend: 'none', ...sh(`setsid sleep ${word} >/dev/null & sleep 0.1`) });
  assert.deepEqual([result.leftovers, processesWith(word)], [[], []]);
});

test('none ends such a child when the launcher is killed, too', onLinux, async () => {
  const word = uniqueNumber();
  const options = { backend: 'none', ...sh(`setsid sh -c 'echo up; exec sleep ${word}' & wait`) };
  const launcher = spawn(process.execPath, [join(import.meta.dirname, 'launcher.mjs')], {
    env: { ...process.env, LAUNCH_OPTIONS: JSON.stringify(options) },
  });
  assert.equal(await linesOf(launcher.stdout)(), 'up');
  launcher.kill('SIGKILL');
  await eventually(() => assert.deepEqual(processesWith(word), []));
});

test('refuses bad options, and what a backend cannot do', async () => {
  const base = { backend: 'none', command: 'node', hostEnv: { PATH: '' } };
  const bad = [
    { command: '' },
    { backend: 'jail' },
    { args: ['a\0'] },
    { env: { 'A=B': '' } },
    { env: { A: 1 } },
    { timeoutMs: 0 },
    { home: '' },
    { onBlocked: true },
  ];
  for (const options of [
    ...bad,
    { limits: { memoryBytes: -1 } },
    { limits: { ram: 1 } },
    { runtime: 'docker' },
    { image: '--privileged' },
  ]) {
    await assert.rejects(launch({ ...base, ...options }), { code: 'invalid-option' }, JSON.stringify(options));
  }
  for (const backend of ['seatbelt', 'custom', 'none']) {
    await assert.rejects(launch({ ...base, backend, allowHosts: ['a.invalid'] }), { code: 'unsupported' });
  }
  await assert.rejects(launch({ ...base, backend: 'custom', runtime: 'chroot' }), {
    code: 'runtime-undetectable',
    remedy: /undeclared/,
  });
});

test('a limit that the engine ignored is not called enforced', () => {
  const inside = new Map([
    ['memory/memory.limit_in_bytes', '\n9223372036854771712\n'],
    ['pids.max', '\n256\n'],
    ['cpu.max', '\nmax 100000\n'],
  ]);
  const { memoryBytes, processes, cpus } = containerLimits({ limits: DEFAULT_LIMITS }, inside);
  assert.deepEqual(
    [memoryBytes, processes, cpus].map((limit) => limit.enforcement),
    ['not-enforced', 'enforced', 'not-enforced'],
  );
});

test('a Windows path gets a place in a container, wherever it stands and whichever slash follows the mount', () => {
  assert.deepEqual(['C:\\my work\\a.js', '/a\\b'].map(containerPath), ['/c/my work/a.js', '/a\\b']);
  for (const [text, expected] of [
    ['C:\\my work (2)', '/c/my work (2)'],
    ['C:\\my work (2)/server/a.js', '/c/my work (2)/server/a.js'],
    ['--config=c:/my work (2)\\x\\y.json', '--config=/c/my work (2)/x/y.json'],
    ['file:///C:/my work (2)/a.js', 'file:///c/my work (2)/a.js'],
    ['C:\\my work (2)s\\a', 'C:\\my work (2)s\\a'],
    ['/opt/a\\b \\d+', '/opt/a\\b \\d+'],
  ]) {
    assert.equal(withContainerPaths(text, ['C:\\my work (2)', '/opt']), expected);
  }
});

test("the platform is the machine's own, with nothing started, unless a container may be chosen", onLinux, async () => {
  const libc = process.report.getReport().header.glibcVersionRuntime ? 'glibc' : 'musl';
  for (const backend of ['auto', 'unshare', 'none']) {
    assert.deepEqual(await commandPlatform({ backend, hostEnv: { PATH: '' } }), {
      os: 'linux',
      cpu: process.arch,
      libc,
    });
  }
  await assert.rejects(commandPlatform({ image: 'a', hostEnv: { PATH: '' } }), { code: 'unavailable' });
  assert.deepEqual(platformOfLoaders('/lib/ld-musl-aarch64.so.1'), { os: 'linux', cpu: 'arm64', libc: 'musl' });
  assert.deepEqual(platformOfLoaders('/lib/ld-musl-x86_64.so.1 /lib64/ld-linux-x86-64.so.2'), {
    os: 'linux',
    cpu: 'x64',
    libc: 'glibc',
  });
});

const machine =
  (mounts, files = {}) =>
  (path) =>
    ({ ...files, '/proc/self/mountinfo': mounts.join('\n') })[path];
const DISK = '1 0 8:1 / / rw - ext4 /dev/sda1 rw';
const overlay = (target, store) =>
  `2 1 0:5 / ${target} rw - overlay overlay rw,lowerdir=${store}/l/A,upperdir=${store}/b/diff`;

test('only our own root mount says that we are in a container', () => {
  const found = (...args) => linuxSurroundings(machine(...args)).map(({ runtime }) => runtime);
  assert.deepEqual(found([DISK, overlay('/var/lib/docker/overlay2/b/merged', '/var/lib/docker/overlay2')]), []);
  assert.deepEqual(
    found([DISK], { '/.dockerenv': '', '/proc/self/environ': 'container=podman\0KUBERNETES_SERVICE_HOST=x' }),
    [],
  );
  assert.deepEqual(found([overlay('/', '/live')]), []);
  assert.deepEqual(found([overlay('/', '/var/lib/docker/overlay2')]), ['docker']);
  assert.deepEqual(found([overlay('/', '/home/me/.local/share/containers/storage/overlay')]), ['podman']);
  const hosts = '3 2 8:1 /var/lib/kubelet/pods/1-2/etc-hosts /etc/hosts rw - ext4 /dev/sda1 rw';
  assert.deepEqual(found([overlay('/', '/var/lib/containerd/snapshots'), hosts]), ['kubernetes']);
  assert.deepEqual(found([DISK], { '/proc/1/comm': 'firejail\n' }), ['firejail']);
  assert.deepEqual(found([DISK], { '/proc/version': 'Linux version 4.4.0 #1 SMP Sun Jan 10 15:06:54 PST 2016' }), [
    'gvisor',
  ]);
});

test('a declared runtime must be the one around us', () => {
  const docker = { runtime: 'docker', found: [{ runtime: 'docker' }] };
  assert.deepEqual(matchRuntime('docker', docker), { declared: 'docker', detected: 'docker' });
  assert.deepEqual(matchRuntime(undefined, docker), { detected: 'docker' });
  assert.throws(() => matchRuntime('podman', docker), { code: 'runtime-mismatch' });
  assert.throws(() => matchRuntime('docker', { found: [] }), { code: 'runtime-mismatch' });
});

test('the remedy fits the machine', () => {
  assert.match(
    namespaceRemedy(machine([DISK], { '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1\n' })),
    /apparmor_parser/,
  );
  assert.match(
    namespaceRemedy(machine([DISK], { '/proc/sys/user/max_user_namespaces': '0\n' })),
    /sysctl -w user\.max/,
  );
  assert.match(namespaceRemedy(machine([overlay('/', '/var/lib/docker/overlay2')])), /custom/);
});
