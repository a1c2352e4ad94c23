import type { Writable } from 'node:stream';
import { type Attempt, spawnApart } from '../backends/backend.ts';
import { SANDBOX_ID, SYSTEM_PATH } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import { Gate } from '../gate.ts';
import type { TempFolder } from '../host/temp-folder.ts';
import { emptyDecoysOrder } from '../observe/decoys.ts';
import { Trace } from '../observe/trace.ts';
import type { Scratch } from '../types.ts';
import { within } from '../wait.ts';
import { stageForSandboxUser } from './drop-root.ts';
import type { Identity } from './identity.ts';
import type { Layout } from './layout.ts';
import { limitOrders, onOneCpu } from './limits.ts';
import { readText, sendSignal } from './proc.ts';
import { namespaceRemedy } from './remedy.ts';
import { findPids, type Pids } from './verify.ts';

export interface Site {
  readonly layout: Layout;
  readonly temp: TempFolder;
  readonly identity: Identity;
  readonly scratch: Scratch;
}

/** What differs between the two ways of building the same sandbox. */
export interface Builder {
  readonly name: 'bubblewrap' | 'unshare';
  readonly program: string;
  /** Whether the user namespace that owns the network is the launcher's rather than the command's. */
  readonly launcherOwnsNetwork: boolean;
  /** A system call filter is sent to descriptor `FILTER_FD`. */
  build(site: Site, attempt: Attempt): { args: string[]; filter?: Buffer };
}

export interface Built {
  readonly gate: Gate;
  readonly pids: Pids;
  readonly filtered: boolean;
  readonly trace: Trace | undefined;
}

export const FILTER_FD = 3;

/** Starts the builder, under strace where that works, and waits until a shell stands at the gate. */
export async function buildToGate(builder: Builder, tool: string, site: Site, attempt: Attempt): Promise<Built> {
  const { host, cleanup, observe, options } = attempt;
  const { temp, identity, scratch } = site;
  const { binds, prefix } = stageForSandboxUser(site.layout.binds, temp, identity);
  const { args, filter } = builder.build({ ...site, layout: { ...site.layout, binds } }, attempt);
  const user = identity.drops && prefix.length === 0 && { uid: SANDBOX_ID, gid: SANDBOX_ID };
  // Root cannot create files in a namespace that has no number for it, so the gate does, and we fill them.
  const decoys = observe ? [emptyDecoysOrder(scratch.home)] : [];

  const start = async (trace: Trace | undefined): Promise<Built> => {
    const pin = trace ? onOneCpu(host.tool('taskset', SYSTEM_PATH.split(':'))) : [];
    const orders = [`exec ${FILTER_FD}>&-`, ...decoys, limitOrders(attempt.limits, pin.length > 0)];
    const argv = [...prefix, ...pin, ...(trace?.prefix ?? []), tool, ...args];
    const child = spawnApart(argv, { env: { PATH: SYSTEM_PATH }, cwd: '/', ...user }, cleanup, FILTER_FD + 1);
    const gate = new Gate(child, options.signal);
    const launcher = child.pid ?? 0;
    const end = () => {
      if (child.exitCode === null && child.signalCode === null) sendSignal(-launcher, 'SIGKILL');
      return within(5000, gate.exited);
    };
    if (launcher) temp.ifKilled(`kill -9 -${launcher}`);
    cleanup.add(end);
    (child.stdio[FILTER_FD] as Writable).on('error', () => {}).end(filter);
    try {
      await gate.ask(orders.join('; '));
      const pids = findPids(launcher);
      temp.ifKilled(`kill -9 ${pids.init}`);
      return { gate, pids, filtered: filter !== undefined, trace };
    } catch (error) {
      await end();
      if (!(error instanceof SandboxError) || error.code !== 'unavailable') throw error;
      // strace may be too old or forbidden. The sandbox does not depend on it.
      if (trace) return start(undefined);
      throw new SandboxError('unavailable', error.message, { remedy: namespaceRemedy(readText) });
    }
  };
  const strace = observe && host.tool('strace');
  return start(strace ? new Trace(strace, temp, attempt) : undefined);
}
