import type { MountPoint } from '../machine/machine.ts';
import { ancestors } from '../machine/paths.ts';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes'],
  ...['/Library/Apple', '/Library/Developer/CommandLineTools', '/private/etc/ssl', '/private/var/select'],
  ...['/private/var/db/dyld', '/private/var/db/timezone'],
];
const SYSTEM_FILES = [
  '/',
  '/private/etc/hosts',
  '/private/etc/localtime',
  '/private/etc/services',
  '/dev/random',
  '/dev/urandom',
];
const DEVICES = ['/dev/null', '/dev/zero', '/dev/dtracehelper', '/dev/stdin', '/dev/stdout', '/dev/stderr'];

/** Not `kern.proc*`, which gives the arguments and environment of the user's other processes. */
const SYSCTL_PREFIXES = ['hw.', 'machdep.cpu.', 'kern.os', 'kern.max', 'vm.loadavg', 'sysctl.', 'net.routetable.'];
const SYSCTLS = [
  'kern.argmax',
  'kern.boottime',
  'kern.hostname',
  'kern.version',
  'kern.usrstack64',
  'kern.secure_kernel',
];

export interface SeatbeltAccess {
  readonly readable: readonly string[];
  readonly writable: readonly string[];
  /** The one of `writable` that is kept for later launches. */
  readonly home?: string | undefined;
  /** Unlike in `writable`, no socket in these can be reached. */
  readonly mounts?: readonly MountPoint[];
  /** Links that lead to what is readable. */
  readonly links: readonly string[];
  readonly listens: boolean;
}

/** Arguments of `sandbox-exec`. Paths go in as parameters, so none can change the profile's text. */
export function seatbeltArguments({ readable, writable, home, mounts = [], links, listens }: SeatbeltAccess): string[] {
  const parameters: string[] = [];
  const given = (filter: string, paths: readonly string[]) =>
    paths.map((path) => `(${filter} (param "P${parameters.push(path)}"))`).join(' ');
  const fixed = (filter: string, names: readonly string[]) => names.map((name) => `(${filter} "${name}")`).join(' ');
  const above = new Set([...SYSTEM, ...readable, ...writable, ...links].flatMap(ancestors));
  const profile = [
    '(version 1)',
    '(deny default)',
    // The default covers neither of these. The first gives away other processes' environments, and the second changes
    // a file through a descriptor that was opened for reading (F_MAKECOMPRESSED, F_TRANSFEREXTENTS).
    '(deny process-info*)',
    '(deny system-fcntl (fcntl-command 80 110))',
    '(allow process-fork process-exec)',
    '(allow ipc-posix-sem)',
    '(allow signal (target same-sandbox))',
    '(allow process-info* (target same-sandbox))',
    `(allow sysctl-read ${fixed('sysctl-name-prefix', SYSCTL_PREFIXES)} ${fixed('sysctl-name', SYSCTLS)})`,
    '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
    `(allow file-read-metadata ${fixed('literal', ['/etc', '/tmp', '/var', '/dev'])} ${given('literal', [...above, ...links])})`,
    `(allow file-read* ${fixed('subpath', SYSTEM)} ${fixed('literal', SYSTEM_FILES)} ${given('subpath', readable)})`,
    // The last rule that matches decides, and parents come first.
    ...(mounts.some((mount) => mount.writable) ? mounts : []).map(
      (mount) => `(${mount.writable ? 'allow' : 'deny'} file-write* ${given('subpath', [mount.path])})`,
    ),
    `(allow file-read* file-write* ${given('subpath', writable)})`,
    // It is no mount point here, so the command could otherwise put a link in its place, or lock it.
    ...(home ? [`(deny file-write-unlink file-write-flags ${given('literal', [home])})`] : []),
    `(allow file-read* file-write-data file-ioctl ${fixed('literal', DEVICES)} (subpath "/dev/fd"))`,
    '(allow system-socket (socket-domain AF_UNIX))',
    ...writable.flatMap((folder) => [
      `(allow network-bind network-inbound (local unix-socket ${given('subpath', [folder])}))`,
      `(allow network-outbound (remote unix-socket ${given('subpath', [folder])}))`,
    ]),
    ...(listens ? ['(allow network-bind network-inbound (local ip "localhost:*"))'] : []),
  ];
  return [...parameters.flatMap((path, index) => ['-D', `P${index + 1}=${path}`]), '-p', profile.join('\n')];
}
