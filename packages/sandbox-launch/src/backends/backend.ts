import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import type { Cleanup } from '../cleanup.ts';
import type { LimitLog } from '../limit-log.ts';
import { inheritedFds } from '../linux/proc.ts';
import type { Recorder } from '../observe/recorder.ts';
import type { LaunchRequest } from '../request.ts';
import type { StartBarrier } from '../start-barrier.ts';
import type { Enforcement, Limits, Receipt, Scratch } from '../types.ts';

/** One attempt to launch a request, on one backend. */
export interface LaunchAttempt extends LaunchRequest {
  readonly cleanup: Cleanup;
  readonly recorder: Recorder;
  readonly limitLog: LimitLog;
}

/** A boundary that is built and checked, with the command still waiting at its start barrier. */
export interface Boundary {
  readonly barrier: StartBarrier;
  readonly receipt: Receipt;
  readonly scratch: Scratch;
  readonly pid: number | undefined;
  /** Whether the exit status reaches us through an init process. */
  readonly hasInit: boolean;
  open(): void;
  /** SIGTERM goes to the command, SIGKILL to everything inside. A promise resolves once it is delivered. */
  signal(name: 'SIGTERM' | 'SIGKILL'): unknown;
  /** Compares use with the limits. */
  sample?(): void;
  /** Resolves once the process has nothing more to do for now. */
  idle?(): Promise<void>;
  connect(port: number): Promise<Duplex>;
  /** Called once the command has ended: ends the rest, and names whatever survived. */
  settle(): Promise<string[]>;
}

export type Backend = (attempt: LaunchAttempt) => Promise<Boundary>;

export const baseEnv = ({ home, tmp }: Scratch) => ({
  HOME: home,
  TMPDIR: tmp,
  LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
});

export function limitsWith(limits: Limits, held: Partial<Record<keyof Limits, Enforcement>>): Receipt['limits'] {
  const entry = (name: keyof Limits) => ({ value: limits[name], enforcement: held[name] ?? 'not-enforced' });
  return {
    memoryBytes: entry('memoryBytes'),
    processes: entry('processes'),
    scratchBytes: entry('scratchBytes'),
    cpus: entry('cpus'),
  };
}

/** A program may listen on either loopback address. */
export const onEitherLoopback = (connect: (address: string) => Promise<Duplex>): Promise<Duplex> =>
  connect('127.0.0.1').catch((error) => connect('::1').catch(() => Promise.reject(error)));

/** Starts a process in its own session, with pipes on its first descriptors and none of our other files. */
export function spawnDetached(
  argv: readonly string[],
  options: SpawnOptions,
  cleanup: Cleanup,
  pipes = 3,
): ChildProcess {
  const [file = '', ...args] = argv;
  const inherited = inheritedFds().filter((fd) => fd >= pipes);
  const blank = inherited.length > 0 ? openSync('/dev/null', 'r') : undefined;
  const stdio = Array.from({ length: Math.max(pipes - 1, ...inherited) + 1 }, (_, fd) => {
    if (fd < pipes) return 'pipe';
    return inherited.includes(fd) ? blank : 'ignore';
  });
  try {
    const child = spawn(file, args, { detached: process.platform !== 'win32', windowsHide: true, stdio, ...options });
    cleanup.add(() => {
      for (const stream of child.stdio ?? []) stream?.destroy();
      child.unref();
    });
    return child;
  } finally {
    if (blank !== undefined) closeSync(blank);
  }
}
