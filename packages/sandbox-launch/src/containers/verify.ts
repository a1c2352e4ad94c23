import { limitsWith } from '../backends/backend.ts';
import { type BoundaryCheck, kernelChecks, noneOf, requireAll } from '../linux/checks.ts';
import { field, readProc } from '../linux/proc.ts';
import { isInside } from '../machine/paths.ts';
import type { StartBarrier } from '../start-barrier.ts';
import type { Receipt } from '../types.ts';
import type { ContainerInspection } from './engine.ts';
import { type ContainerSpec, networkMode } from './run-arguments.ts';

const PROCESS_FILES = ['status', 'net/dev', 'mountinfo'];
const LIMIT_FILES = {
  memory: ['memory.max', 'memory/memory.limit_in_bytes'],
  pids: ['pids.max', 'pids/pids.max'],
  cpu: ['cpu.max', 'cpu/cpu.cfs_quota_us'],
};

/** Reads the kernel's files with shell built-ins alone, as the image may have no other programs. */
export async function readInside(barrier: StartBarrier): Promise<Map<string, string>> {
  const limits = Object.values(LIMIT_FILES).flatMap((names) => names.map((name) => `/sys/fs/cgroup/${name}`));
  const files = [...PROCESS_FILES.map((name) => `/proc/self/${name}`), ...limits].join(' ');
  const print = `while IFS= read -r _line; do printf '%s\\n' "$_line"; done <$_file`;
  const answer = await barrier.ask(`for _file in ${files}; do [ -r $_file ] && echo "==$_file" && ${print}; done`);
  const parts = answer.split(/^==\/(?:proc\/self|sys\/fs\/cgroup)\/(\S+)$/m).slice(1);
  return new Map(parts.flatMap((name, index) => (index % 2 === 0 ? [[name, parts[index + 1] ?? '']] : [])));
}

/** The container's first process, if it runs on our kernel and we can see it. */
export function localPid({ Id, State }: ContainerInspection): number | undefined {
  return State?.Pid && readProc(`/proc/${State.Pid}/cgroup`)?.includes(Id) ? State.Pid : undefined;
}

/** Podman's files about the container itself, which go with it. */
const ENGINE_FILES =
  /^\/(dev|proc|sys)(\/|$)|^\/etc\/(hosts|hostname|resolv\.conf|passwd|group)$|^\/run\/(\.containerenv|secrets)$/;

function engineChecks(spec: ContainerSpec, inspection: ContainerInspection | undefined): BoundaryCheck[] {
  const config = inspection?.HostConfig ?? {};
  const shared = ['PidMode', 'IpcMode', 'UTSMode'].filter((mode) => config[mode] === 'host');
  return [
    [
      `engine reports no network${spec.relay ? " but the relay's loopback" : ''}`,
      config.NetworkMode === networkMode(spec),
    ],
    ['engine reports a read-only root', config.ReadonlyRootfs === true && config.Privileged === false],
    ['own namespaces', noneOf(shared.map((mode) => `${mode} host`))],
  ];
}

const mayBeWritable = ({ writable, binds }: ContainerSpec, path: string): boolean =>
  writable.some(({ target }) => target === path) ||
  ENGINE_FILES.test(path) ||
  binds.findLast(({ target }) => isInside(path, target))?.writable === true;

/** Checks a container that has no process yet, so only the engine can be asked. */
export function verifyCreated(spec: ContainerSpec, inspection: ContainerInspection | undefined): string[] {
  const listed = (name: string) => [inspection?.HostConfig?.[name] ?? []].flat().map(String);
  const dropsAll = listed('CapDrop').includes('ALL') || inspection?.BoundingCaps === null;
  const writable = inspection?.Mounts?.filter(({ RW }) => RW).map(({ Destination }) => Destination);
  return requireAll([
    ...engineChecks(spec, inspection),
    ['engine reports a user other than root', inspection?.Config?.User === spec.user],
    ['engine reports no capabilities', dropsAll && noneOf(listed('CapAdd'))],
    ['engine reports no new privileges', listed('SecurityOpt').includes('no-new-privileges')],
    [
      'engine reports only planned writable mounts',
      writable !== undefined && noneOf(writable.filter((path) => !mayBeWritable(spec, path))),
    ],
  ]);
}

/** Checks what the engine reports, and the kernel's files: from outside if we can see the process, else through its shell. */
export function verifyContainer(
  spec: ContainerSpec,
  inspection: ContainerInspection | undefined,
  inside: ReadonlyMap<string, string>,
) {
  const pid = inspection && localPid(inspection);
  const [status, netDev, mountinfo] = PROCESS_FILES.map((name) =>
    pid ? readProc(`/proc/${pid}/${name}`) : inside.get(name),
  );
  const users = field(status, 'Uid').split('\t');
  return requireAll([
    ...engineChecks(spec, inspection),
    ['not root', users.every((uid) => Number(uid) > 0)],
    ...kernelChecks(
      { status, netDev, mountinfo },
      (path) => mayBeWritable(spec, path),
      spec.binds.some(({ writable }) => writable),
    ),
  ]);
}

/** An engine may ignore a limit with no more than a warning, so each is read back from the control group. */
export const containerLimits = (spec: ContainerSpec, inside: ReadonlyMap<string, string>): Receipt['limits'] =>
  heldLimits(spec, (kind) => parseInt(LIMIT_FILES[kind].map((name) => inside.get(name)).find(Boolean) ?? '', 10));

const LIMIT_FIELDS = { memory: 'Memory', pids: 'PidsLimit', cpu: 'CpuQuota' };

/** An engine leaves out of its account a limit that it had to drop. */
export const reportedLimits = (spec: ContainerSpec, inspection: ContainerInspection | undefined): Receipt['limits'] =>
  heldLimits(spec, (kind) => Number(inspection?.HostConfig?.[LIMIT_FIELDS[kind]]));

function heldLimits({ limits }: ContainerSpec, read: (kind: keyof typeof LIMIT_FILES) => number): Receipt['limits'] {
  const held = (value: number, most: number) => (value > 0 && value <= most ? 'enforced' : 'not-enforced');
  return limitsWith(limits, {
    memoryBytes: held(read('memory'), limits.memoryBytes),
    processes: held(read('pids'), limits.processes),
    cpus: held(read('cpu'), Math.max(1000, Math.round(limits.cpus * 100_000))),
    scratchBytes: 'best-effort',
  });
}
