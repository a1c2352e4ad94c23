import { HOSTNAME } from '../defaults.ts';
import { hardProcessLimit, readProc } from '../linux/proc.ts';
import type { Bind } from '../machine/binds.ts';
import { BARRIER_SCRIPT } from '../start-barrier.ts';
import type { Command, Limits } from '../types.ts';
import { type EngineName, ownerLabels } from './engine.ts';

/** Docker's client copies these, which may hold a password, from the user's configuration into every container. */
export const PROXY_VARIABLES = ['http', 'https', 'ftp', 'all', 'no'].flatMap((kind) => [
  `${kind}_proxy`,
  `${kind.toUpperCase()}_PROXY`,
]);

/** Process 1 has to reap orphans and pass SIGTERM on. `--init` needs a program that not every engine comes with. */
const INIT = `exec 3<&0 4>&2 2>/dev/null; /bin/sh -c "$0" <&3 2>&4 3<&- 4>&- & main=$!; trap 'kill $main; again=1' TERM
again=1; while [ "$again" ]; do again=; wait $main; status=$?; done; exit $status`;

const CPU_PERIOD = 100_000;

/** The container whose loopback interface another one shares. */
export interface NetworkOwner {
  readonly id: string;
}

export interface ContainerSpec {
  readonly engine: EngineName;
  readonly name: string;
  readonly image: string;
  readonly user: string;
  readonly limits: Limits;
  /** The scratch folders. */
  readonly writable: readonly Bind[];
  readonly binds: readonly Bind[];
  /** The cap on a file's size would hold in the home too, so it is left out when that is kept. */
  readonly keepsHome: boolean;
  readonly relay?: NetworkOwner | undefined;
}

/** Options that work around an engine's error. Each is used only after that error. */
export interface Workarounds {
  readonly noCpuLimit?: boolean;
  readonly runc?: boolean;
}

/** `--mount` takes one line of CSV, so a quoted field may hold commas, colons and quotes. */
function mount({ source, target }: Bind, ...flags: string[]): string[] {
  const fields = ['type=bind', `source=${source}`, `target=${target}`, ...flags];
  return [
    '--mount',
    fields.map((field) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join(','),
  ];
}

export const networkMode = ({ relay }: ContainerSpec): string => (relay ? `container:${relay.id}` : 'none');

function confined(verb: 'run' | 'create', spec: ContainerSpec, { noCpuLimit, runc }: Workarounds): string[] {
  const { memoryBytes, processes, cpus, scratchBytes } = spec.limits;
  const podman = ['--read-only-tmpfs=false', '--http-proxy=false', '--image-volume=ignore'];
  // Podman would ask for more processes than some machines grant. This limit counts all of the user's threads, outside
  // the container too, so it gets the most that we may have and `--pids-limit` does the limiting.
  const mostProcesses = Math.min(hardProcessLimit('self'), Number(readProc('/proc/sys/kernel/pid_max')));
  if (mostProcesses) podman.push(`--ulimit=nproc=${mostProcesses}`);
  if (process.geteuid?.() !== 0 && spec.user !== '0:0') podman.push('--userns=keep-id');
  // Docker takes the host name from the owner of the network, and refuses another.
  const hostname = spec.relay && spec.engine === 'docker' ? [] : ['--hostname', HOSTNAME];
  return [
    ...(runc ? ['--runtime', 'runc'] : []),
    ...[verb, '--interactive', '--pull=never', '--name', spec.name, ...ownerLabels(), ...hostname],
    `--network=${networkMode(spec)}`,
    ...['--read-only', '--cap-drop=ALL', '--security-opt=no-new-privileges', '--user', spec.user],
    ...[`--pids-limit=${processes}`, `--memory=${memoryBytes}`, `--memory-swap=${memoryBytes}`],
    ...(noCpuLimit
      ? []
      : [`--cpu-period=${CPU_PERIOD}`, `--cpu-quota=${Math.max(1000, Math.round(cpus * CPU_PERIOD))}`]),
    // Podman would ask for more open files than some machines grant.
    ...['core=0', ...(spec.keepsHome ? [] : [`fsize=${scratchBytes}`]), 'nofile=4096'].map(
      (limit) => `--ulimit=${limit}`,
    ),
    ...['--log-driver=none', '--no-healthcheck'],
    ...(spec.engine === 'podman' ? podman : []),
    ...spec.writable.flatMap((bind) => mount(bind)),
    ...spec.binds.flatMap((bind) => (bind.writable ? mount(bind) : mount(bind, 'readonly'))),
  ];
}

const withoutProxies = ({ engine }: ContainerSpec, own: Command['env'] = {}): string[] =>
  PROXY_VARIABLES.filter((name) => engine === 'docker' && !(name in own)).map((name) => `--env=${name}=`);

/** Starts a shell that waits at the start barrier. */
export const runArguments = (spec: ContainerSpec, workarounds: Workarounds): string[] => [
  ...confined('run', spec, workarounds),
  ...withoutProxies(spec),
  ...['--workdir=/', '--entrypoint=/bin/sh', spec.image, '-c', INIT, BARRIER_SCRIPT],
];

/** Starts Node, with these arguments, in the relay container. */
export const relayArguments = (
  spec: ContainerSpec,
  workarounds: Workarounds,
  flags: readonly string[],
  args: readonly string[],
): string[] => [
  ...confined('run', spec, workarounds),
  ...withoutProxies(spec),
  ...[...flags, '--workdir=/', '--entrypoint=node', spec.image, ...args],
];

/** Makes a container whose first process will be the command. */
export const createArguments = (
  spec: ContainerSpec,
  workarounds: Workarounds,
  { command, args, env, cwd }: Required<Command>,
  envFile: string,
): string[] => [
  ...confined('create', spec, workarounds),
  ...withoutProxies(spec, env),
  ...[`--env-file=${envFile}`, `--workdir=${cwd}`, `--entrypoint=${command}`, spec.image, ...args],
];
