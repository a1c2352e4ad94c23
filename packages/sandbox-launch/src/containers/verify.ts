import { limitsWith } from '../backends/backend.ts';
import { kernelChecks, noneOf, requireAll } from '../linux/checks.ts';
import { field, readProc } from '../linux/proc.ts';
import { isInside } from '../machine/paths.ts';
import type { StartBarrier } from '../start-barrier.ts';
import type { Receipt } from '../types.ts';
import type { ContainerInspection } from './engine.ts';
import type { ContainerSpec } from './run-arguments.ts';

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

/** Checks what the engine reports, and the kernel's files: from outside if we can see the process, else through its shell. */
export function verifyContainer(
  spec: ContainerSpec,
  inspection: ContainerInspection | undefined,
  inside: ReadonlyMap<string, string>,
) {
  const config = inspection?.HostConfig ?? {};
  const pid = inspection && localPid(inspection);
  const [status, netDev, mountinfo] = PROCESS_FILES.map((name) =>
    pid ? readProc(`/proc/${pid}/${name}`) : inside.get(name),
  );
  const scratch = spec.writable.map(({ target }) => target);
  const isGranted = (path: string) => spec.binds.findLast(({ target }) => isInside(path, target))?.writable === true;
  const mayBeWritable = (target: string) => scratch.includes(target) || ENGINE_FILES.test(target) || isGranted(target);
  const shared = ['PidMode', 'IpcMode', 'UTSMode'].filter((mode) => config[mode] === 'host');
  const users = field(status, 'Uid').split('\t');
  return requireAll([
    ['engine reports no network', config.NetworkMode === 'none'],
    ['engine reports a read-only root', config.ReadonlyRootfs === true && config.Privileged === false],
    ['own namespaces', noneOf(shared.map((mode) => `${mode} host`))],
    ['not root', users.every((uid) => Number(uid) > 0)],
    ...kernelChecks(
      { status, netDev, mountinfo },
      mayBeWritable,
      spec.binds.some(({ writable }) => writable),
    ),
  ]);
}

/** An engine may ignore a limit with no more than a warning, so each is read back from the control group. */
export function containerLimits({ limits }: ContainerSpec, inside: ReadonlyMap<string, string>): Receipt['limits'] {
  const held = (names: string[], most: number) => {
    const value = parseInt(names.map((name) => inside.get(name)).find(Boolean) ?? '', 10);
    return value > 0 && value <= most ? 'enforced' : 'not-enforced';
  };
  return limitsWith(limits, {
    memoryBytes: held(LIMIT_FILES.memory, limits.memoryBytes),
    processes: held(LIMIT_FILES.pids, limits.processes),
    cpus: held(LIMIT_FILES.cpu, Math.max(1000, Math.round(limits.cpus * 100_000))),
    scratchBytes: 'best-effort',
  });
}
