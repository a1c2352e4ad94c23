import { digestOf } from '@plugproof/core';
import { mapValues, type Word } from '@plugproof/core/internal';
import type { Permit } from '../admit.ts';
import type { Plan } from '../plan.ts';
import { planWorkloads, type WorkloadRequest } from '../workload.ts';
import type { LockedCommand, LockedServer, LockedWord } from './types.ts';
import { unlockWord } from './words.ts';

/** A server of a lock, on this machine. */
export interface LockEntry {
  readonly name: string;
  readonly server: LockedServer;
  /** This machine's path for one that the lock spells. */
  locate(path: string): string;
  /** Where each mount leads, with its links followed. */
  readonly realMounts: readonly string[];
}

/** What a user accepts. A mount that later becomes a link to elsewhere is another grant. */
export const entryDigest = ({ name, server, realMounts }: LockEntry): string => digestOf([1, name, server, realMounts]);

/** Undefined unless `accepted` is this very entry's digest. `limits` is for an entry that has no sandbox. */
export function permitLocked(
  entry: LockEntry,
  accepted: string | undefined,
  limits: Plan['sandbox']['limits'],
): Permit | undefined {
  const digest = entryDigest(entry);
  if (accepted !== digest) return undefined;
  const { name, server, locate } = entry;
  const { sandbox = { backend: 'auto', limits }, secrets, allowHosts, mounts, remote, command } = server;
  const word = (locked: LockedWord) => unlockWord(locked, locate);
  // The user has accepted each grant, which is as good as typing it.
  const granted = <T>(value: T) => ({ value, from: 'flag' as const });
  const request: WorkloadRequest = {
    id: JSON.stringify(['locked', name]),
    kind: 'server',
    target: server.target,
    name,
    hosts: [],
    ...(remote
      ? { launch: { ...remote, kind: 'remote', url: word(remote.url), headers: mapValues(remote.headers, word) } }
      : startOf(command ?? { args: [], env: {} }, word)),
    variables: [],
    installs: [],
    mounts: [],
    sharedPaths: mounts.map(({ path, writable }) => ({ path: locate(path), writable })),
    values: {},
    secrets: secrets.map(granted),
    allowHosts: allowHosts.map(granted),
    objections: [],
  };
  const image = sandbox.image === undefined ? undefined : granted(sandbox.image);
  const asked = { backend: granted(sandbox.backend), image, limits: sandbox.limits, observe: true };
  const [workload] = planWorkloads([request], asked, { requireSandbox: true }).workloads;
  return workload?.decision === 'allow' ? ({ workload: { ...workload, digest }, exact: true } as Permit) : undefined;
}

function startOf(
  locked: LockedCommand,
  word: (locked: LockedWord) => Word,
): Pick<WorkloadRequest, 'launch' | 'command'> {
  const { bin, serves, container } = locked;
  const [args, env] = [locked.args.map(word), mapValues(locked.env, word)];
  const ifAny = (each: LockedWord | undefined) => (each === undefined ? undefined : word(each));
  return {
    launch: { kind: 'bin', bin: bin ?? '', args, env, serves: serves && { ...serves, url: word(serves.url) } },
    command: {
      program: { bin },
      args,
      cwd: [{ folder: 'project' }],
      container: container && {
        isTarget: container.isTarget,
        entrypoint: ifAny(container.entrypoint),
        user: ifAny(container.user),
        workdir: ifAny(container.workdir),
        env,
        withheld: [],
        writable: container.writable.map(word),
      },
    },
  };
}
