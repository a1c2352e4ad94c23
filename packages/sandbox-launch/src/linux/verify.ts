import { isInside, isInsideAny, linkOf } from '../machine/paths.ts';
import { type BoundaryCheck, kernelChecks, noneOf, requireAll } from './checks.ts';
import type { UserIdentity } from './identity.ts';
import { DEVICES, OWN_FOLDER, type SandboxLayout } from './layout.ts';
import { childrenOf, field, numberedEntries, parseMounts, readProc, statusOf } from './proc.ts';

const NAMESPACES = ['user', 'mnt', 'pid', 'net', 'ipc', 'uts'];

function hasOwnNamespace(pid: number, namespace: string): boolean {
  const theirs = linkOf(`/proc/${pid}/ns/${namespace}`);
  return theirs !== undefined && theirs !== linkOf(`/proc/self/ns/${namespace}`);
}

export interface Pids {
  /** Our child, which stays outside. */
  readonly launcher: number;
  /** Process 1 inside. When it dies, the kernel kills the rest. */
  readonly init: number;
  /** The shell at the start barrier, which becomes the command. */
  readonly main: number;
}

export function findPids(launcher: number): Pids {
  const init = childrenOf(launcher).find((pid) => hasOwnNamespace(pid, 'pid'));
  const main = init && childrenOf(init)[0];
  requireAll([['own process namespace', Boolean(main)]]);
  return { launcher, init: init ?? 0, main: main ?? 0 };
}

const OUR_VARIABLES = /^(PATH|PWD|OLDPWD|SHLVL|_)$/;

/** In an image, all the code that the waiting shell has loaded must be the machine's. */
export function verifyOwnCode({ main }: Pids): string[] {
  const loaded = readProc(`/proc/${main}/maps`)?.match(/(?<=^\S+ ..x. [^/\n]*)\/.*/gm) ?? ['nothing'];
  return requireAll([['no code of the image loaded', noneOf(loaded.filter((file) => !isInside(file, OWN_FOLDER)))]]);
}

/** Checks the waiting process from outside, so that nothing inside can affect the answer. */
export function verifyNamespaces(
  { init, main }: Pids,
  layout: SandboxLayout,
  identity: UserIdentity,
  filtered: boolean,
): string[] {
  const read = (name: string) => readProc(`/proc/${main}/${name}`);
  const facts = { status: read('status'), netDev: read('net/dev'), mountinfo: read('mountinfo') };
  const special = ['/proc', ...DEVICES, ...layout.writable];
  const planned = ['/proc', ...layout.binds.map(({ target }) => target), ...layout.files.keys()];
  const mounts = parseMounts(facts.mountinfo ?? '');
  const unplanned = mounts.filter(({ target, type, root }) =>
    target === '/' || layout.writable.includes(target)
      ? type !== 'tmpfs' || !/^\/(newroot)?$/.test(root)
      : !special.includes(target) && !isInsideAny(target, planned),
  );
  const isOverlay = (path: string) => mounts.findLast(({ target }) => target === path)?.type === 'overlay';
  const uncovered = layout.binds.filter(({ target, overlay }) => overlay && !isOverlay(target));
  const isGranted = (path: string) => layout.binds.findLast(({ target }) => isInside(path, target))?.writable === true;
  const users = [facts.status, statusOf(init)].flatMap((status) => field(status, 'Uid').split('\t'));
  const variables = [init, main].flatMap((pid) => readProc(`/proc/${pid}/environ`)?.split('\0') ?? ['unreadable']);
  const names = variables.filter(Boolean).map((variable) => variable.split('=', 1).join());
  const open = numberedEntries(`/proc/${main}/fd`).filter((fd) => fd > 2);
  const shared = NAMESPACES.filter((name) => !hasOwnNamespace(main, name));
  const checks: BoundaryCheck[] = [
    ['own namespaces', noneOf(shared.map((name) => `shared ${name}`))],
    ['not root', users.every((uid) => uid !== '' && (uid !== '0' || identity.rootIsMapped))],
    ...kernelChecks(
      facts,
      (target) => special.includes(target) || isGranted(target),
      layout.binds.some(({ writable }) => writable),
    ),
    ['only planned mounts', noneOf([...unplanned, ...uncovered].map(({ target }) => target))],
    ['clean environment', noneOf(names.filter((name) => !OUR_VARIABLES.test(name)))],
    ['no inherited files', noneOf(open.filter((fd) => linkOf(`/proc/${main}/fd/${fd}`) !== '/dev/null'))],
  ];
  if (filtered) checks.push(['system call filter', field(facts.status, 'Seccomp') === '2']);
  return requireAll(checks);
}
