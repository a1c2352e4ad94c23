import { HOSTNAME } from '../defaults.ts';
import { canFilter } from '../linux/bpf.ts';
import { FILTER_FD, INFO_FD, type NamespaceBuilder, START_FD, ZERO_FD } from '../linux/build.ts';
import { DEVICES, FIRST_OPEN_PORT } from '../linux/layout.ts';
import type { Bind } from '../machine/binds.ts';
import type { TempFolder } from '../machine/temp-folder.ts';
import { BARRIER_SCRIPT } from '../start-barrier.ts';
import type { Backend } from './backend.ts';
import { inNamespaces } from './namespaces.ts';

const ISOLATION = ['user', 'ipc', 'pid', 'net', 'cgroup-try'].map((name) => `--unshare-${name}`);

function bindArguments({ source, target, overlay, writable }: Bind, temp: TempFolder): string[] {
  if (!overlay) return [writable ? '--bind' : '--ro-bind', source, target];
  // A read-only overlay needs two layers.
  const layers = ['--overlay-src', temp.folder('empty'), '--overlay-src', source];
  return [...layers, '--ro-overlay', target, '--remount-ro', target];
}

/**
 * `--dev` and `--disable-userns` would each nest a second user namespace, and leave no way into the one that owns
 * the network. So devices are bound one by one, and the system call filter forbids user namespaces.
 */
const builder: NamespaceBuilder = {
  name: 'bubblewrap',
  program: 'bwrap',
  launcherOwnsNetwork: false,
  // bwrap refuses `--hostname` without this.
  startText: '--unshare-uts\0',
  takesFilter: canFilter(),
  pidArguments: ['--info-fd', String(INFO_FD)],
  programsInside: [],
  build({ layout, temp, identity }, { limits, allowed }) {
    // A helper that joins the namespace keeps its privileges only if our user is number 0 there.
    const addsAddress = allowed.some(({ host, isAddress }) => isAddress && !/^(127\.|::1$)/.test(host));
    const needsPrivileges = addsAddress || (allowed.length > 0 && !layout.opensLowPorts);
    const { uid, gid } = needsPrivileges && !identity.privileged ? { uid: 0, gid: 0 } : layout.user;
    return [
      ...['--args', String(START_FD)],
      ...[...ISOLATION, '--uid', String(uid), '--gid', String(gid), '--hostname', HOSTNAME, '--cap-drop', 'ALL'],
      ...['--new-session', '--die-with-parent', '--proc', '/proc'],
      ...(layout.opensLowPorts ? ['--file', String(ZERO_FD), FIRST_OPEN_PORT] : []),
      ...(canFilter() ? ['--seccomp', String(FILTER_FD)] : ['--disable-userns']),
      ...DEVICES.flatMap((device) => ['--dev-bind', device, device]),
      ...layout.writable.flatMap((folder) => ['--size', String(limits.scratchBytes), '--tmpfs', folder]),
      ...[...layout.files].flatMap(([path, text]) => ['--ro-bind', temp.file(`root${path}`, text), path]),
      ...layout.binds.flatMap((bind) => bindArguments(bind, temp)),
      ...[...layout.links].flatMap(([link, text]) => ['--symlink', text, link]),
      ...['--remount-ro', '/', '--chdir', '/', ...layout.program('sh'), '-c', BARRIER_SCRIPT],
    ];
  },
};

export const bubblewrap: Backend = (attempt) => inNamespaces(builder, attempt);
