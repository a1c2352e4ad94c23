import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HOSTNAME } from '../defaults.ts';
import type { BuildInput, NamespaceBuilder } from '../linux/build.ts';
import { fstabLine } from '../linux/fstab.ts';
import { DEVICES, FIRST_OPEN_PORT, type SandboxLayout } from '../linux/layout.ts';
import { type MountEntry, parseMounts, readProc } from '../linux/proc.ts';
import type { Bind } from '../machine/binds.ts';
import { isInside, statOf } from '../machine/paths.ts';
import { quoteAll } from '../shell.ts';
import { BARRIER_SCRIPT } from '../start-barrier.ts';
import type { Backend } from './backend.ts';
import { inNamespaces } from './namespaces.ts';

/** util-linux has no way to bring an interface up, so this takes whatever the machine has. 0x8914 is SIOCSIFFLAGS. */
const LOOPBACK_UP = [
  'ip link set lo up',
  'ifconfig lo up',
  `perl -e 'socket(S, 2, 2, 0); ioctl(S, 0x8914, $r = pack("a16 s x22", "lo", 73)) or exit 1'`,
  `python3 -Ic 'import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sh22x", b"lo", 73))'`,
].join(' || ');

/** Process 1 ignores SIGTERM and has to reap orphans, so the command runs as its child. */
const init = ({ program }: SandboxLayout) =>
  `exec 3>&2 2>/dev/null; (exec ${quoteAll(program('sh'))} -c "$0" 2>&3 3>&-); exit $?`;

/** A second user namespace gives the command's user id and locks the mounts. No third one can be made. */
const drop = ({ program, user }: SandboxLayout) => [
  ...[...program('unshare'), '--user', `--map-user=${user.uid}`, `--map-group=${user.gid}`, '--keep-caps'],
  ...[...program('setpriv'), '--no-new-privs', '--bounding-set=-all', '--inh-caps=-all', '--ambient-caps=-all'],
  // User 0 would get its capabilities back with each program that it starts.
  ...(user.uid === 0 ? ['--securebits=+noroot,+noroot_locked'] : []),
];

/** The new root may be an image's, so `umount` is told to read no table there and to start no helper. */
const setUp = (layout: SandboxLayout, steps: string) => `set -e
{ ${LOOPBACK_UP}; } 2>/dev/null &
cd "$0"
mount -n -a -T scratch.fstab
cp -RP root/. mount/
mount -n -a -T binds.fstab
${steps}
wait $! || { echo 'cannot bring up the loopback interface: install iproute2' >&2; exit 1; }
{ echo ${HOSTNAME} >/proc/sys/kernel/hostname; } 2>/dev/null || hostname ${HOSTNAME} 2>/dev/null || :
echo 1 >/proc/sys/user/max_user_namespaces
mount -n -o remount,bind,ro "$0/mount"
cd mount
pivot_root . .
LIBMOUNT_UTAB=/dev/null ${quoteAll(layout.program('umount'))} -i -n -l -c .
cd /
exec ${quoteAll([...drop(layout), ...layout.program('sh')])} -c "$1" "$2"`;

/** In a user namespace a remount must repeat the restrictions of the original. */
const bindOptions = (mount: MountEntry | undefined, writable = false) =>
  `${writable && !mount?.options.includes('ro') ? 'rw' : 'ro'},nosuid,nodev${mount?.options.includes('noexec') ? ',noexec' : ''}`;

/** Everything but the mounts is made out here, and copied into the new root in one go. */
function writeSkeleton({ layout, temp }: BuildInput, binds: readonly Bind[]): void {
  temp.folder('root/proc');
  for (const [path, text] of layout.files) temp.file(`root${path}`, text);
  for (const { source, target, stagedFrom = source } of binds) {
    if (statOf(stagedFrom)?.isDirectory()) temp.folder(`root${target}`);
    else temp.file(`root${target}`);
  }
  for (const [link, text] of layout.links) {
    temp.folder(`root${dirname(link)}`);
    symlinkSync(text, join(temp.path, 'root', link));
  }
}

const builder: NamespaceBuilder = {
  name: 'unshare',
  program: 'unshare',
  launcherOwnsNetwork: true,
  takesFilter: false,
  pidArguments: [],
  programsInside: ['umount', 'unshare', 'setpriv'],
  build(input, { limits }) {
    const { layout, temp } = input;
    const root = temp.folder('mount');
    const tmpfs = (folder: string, size: number) =>
      fstabLine('tmpfs', root + folder, 'tmpfs', `size=${size},mode=755,nosuid,nodev,X-mount.mkdir`);
    const scratch = layout.writable.map((folder) => tmpfs(folder, limits.scratchBytes));
    temp.file('scratch.fstab', [tmpfs('', 1024 * 1024), ...scratch].join(''));

    const mounts = parseMounts(readProc('/proc/self/mountinfo') ?? '');
    const lines = [fstabLine('proc', `${root}/proc`, 'proc', 'nosuid,nodev,noexec')];
    lines.push(...DEVICES.map((device) => fstabLine(device, root + device, 'none', 'bind')));
    const remounts: string[] = [];
    for (const [index, { source, target, overlay, writable, stagedFrom: origin = source }] of layout.binds.entries()) {
      if (overlay) {
        // Naming the layer through a link keeps the commas and colons of its path out of the options.
        symlinkSync(source, join(temp.path, `layer${index}`));
        temp.folder('empty');
        lines.push(fstabLine('overlay', root + target, 'overlay', `ro,nosuid,nodev,lowerdir=layer${index}:empty`));
        continue;
      }
      const holder = mounts
        .filter((mount) => isInside(origin, mount.target))
        .sort((a, b) => a.target.length - b.target.length);
      lines.push(fstabLine(source, root + target, 'none', `rbind,${bindOptions(holder.at(-1), writable)}`));
      // `ro` does not reach the mounts below a recursive bind.
      for (const below of mounts.filter((mount) => mount.target !== origin && isInside(mount.target, origin))) {
        remounts.push(
          quoteAll([
            'mount',
            '-n',
            '-o',
            `remount,bind,${bindOptions(below, writable)}`,
            root + target + below.target.slice(origin.length),
          ]),
        );
      }
    }
    temp.file('binds.fstab', lines.join(''));
    writeSkeleton(input, [...layout.binds, ...DEVICES.map((device) => ({ source: device, target: device }))]);

    const namespaces = ['--user', '--map-root-user', '--mount', '--net', '--pid', '--ipc', '--uts', '--cgroup'];
    const script = setUp(
      layout,
      [...remounts, ...(layout.opensLowPorts ? [`echo 0 >${FIRST_OPEN_PORT} || :`] : [])].join('\n'),
    );
    return [...namespaces, '--fork', '--kill-child', '/bin/sh', '-c', script, temp.path, init(layout), BARRIER_SCRIPT];
  },
};

export const unshare: Backend = (attempt) => inNamespaces(builder, attempt);
