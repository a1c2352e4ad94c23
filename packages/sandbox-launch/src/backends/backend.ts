import type { Duplex } from 'node:stream';
import type { Cleanup } from '../cleanup.ts';
import type { TellBlocked } from '../egress/blocked.ts';
import type { LimitLog } from '../limit-log.ts';
import type { Recorder } from '../observe/recorder.ts';
import type { LaunchRequest } from '../request.ts';
import type { StartBarrier } from '../start-barrier.ts';
import type { Enforcement, Limits, Receipt, Scratch } from '../types.ts';

/** One attempt to launch a request, on one backend. */
export interface LaunchAttempt extends LaunchRequest {
  readonly cleanup: Cleanup;
  readonly recorder: Recorder;
  readonly limitLog: LimitLog;
  readonly tellBlocked: TellBlocked;
}

/** A boundary that is built and checked, with the command still waiting at its start barrier. */
export interface Boundary {
  readonly barrier: StartBarrier;
  readonly receipt: Receipt;
  readonly scratch: Scratch;
  readonly pid: number | undefined;
  /** Whether the exit status reaches us through an init process. */
  readonly hasInit: boolean;
  readonly intercepting?: boolean;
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

/** What a receipt says of a network that is closed but for the allowed hosts. */
export const networkOf = ({ allowed }: LaunchRequest): Pick<Receipt, 'network' | 'allowedHosts'> =>
  allowed.length > 0 ? { network: 'allow-list', allowedHosts: allowed.map(({ text }) => text) } : { network: 'none' };

/** A program may listen on either loopback address. */
export const onEitherLoopback = (connect: (address: string) => Promise<Duplex>): Promise<Duplex> =>
  connect('127.0.0.1').catch((error) => connect('::1').catch(() => Promise.reject(error)));
