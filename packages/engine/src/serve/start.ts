import { delimiter, dirname } from 'node:path';
import { PlugproofError, reasonOf } from '@plugproof/core';
import { spell } from '@plugproof/core/internal';
import type { Permit } from '@plugproof/policy/internal';
import { bridgeHttp } from '@plugproof/runtime-probe/internal';
import { type LaunchOptions, launch, type Outcome } from '@plugproof/sandbox-launch';
import type { Context } from '../context.ts';
import { imageOptions } from '../images/command.ts';
import { asPlaced, type Kept } from '../lock/kept.ts';
import { commandIn, sharedBy } from '../run/command.ts';
import { fromSandboxError } from '../run/sandbox-error.ts';
import { fillWord, variableResolver } from '../run/words.ts';
import { remoteEndpoint } from '../workloads/server/remote.ts';
import type { Channel } from './lines.ts';

/** A locked server that is running, or a remote one that can be spoken to. */
export interface Started extends Channel {
  /** Its home, as it sees that. */
  readonly home?: string;
  /** Ends it, after `graceMs` in which to end by itself. A remote server has no outcome. */
  stop(graceMs: number): Promise<Outcome | undefined>;
}

export interface Starting extends Pick<LaunchOptions, 'onStderr' | 'onBlocked' | 'home'> {
  readonly secrets: Readonly<Record<string, string>>;
  /** Absent for a remote server. */
  readonly kept?: Kept;
  readonly onNotice: (message: string) => void;
}

const TERM_GRACE_MS = 1000;

/** Nothing is observed, since a tracer would slow every call. The boundary is checked as at any launch. */
export async function startLocked({ workload }: Permit, starting: Starting, context: Context): Promise<Started> {
  const { secrets, kept, onNotice, ...options } = starting;
  const { audit, env, signal } = context;
  const variables = variableResolver(workload, secrets);
  const declared = workload.launch;
  if (declared.kind === 'remote') {
    // The user accepted this URL, which is as good as typing it.
    const { endpoint } = remoteEndpoint(declared, { workload, variables }, true);
    const bridge = await bridgeHttp(endpoint, { onNotice });
    return { input: bridge.stdout, output: bridge.stdin, stop: () => bridge.close().then(() => undefined) };
  }
  if (!kept) throw new Error(`${workload.name} was not installed`);
  const installed = asPlaced(kept);
  const event = { target: workload.target, server: workload.name, digest: workload.digest };
  const served = declared.serves && new URL(fillWord(declared.serves.url, variables) ?? '');
  const isOwnPort = ({ host, port }: { readonly host: string; readonly port?: number }) =>
    served !== undefined && ['127.0.0.1', '::1'].includes(host) && String(port) === served.port;
  const process = await launch({
    ...workload.sandbox,
    ...options,
    observe: false,
    // Until it listens, our own tries to reach it are refused too.
    onBlocked: (attempt) => isOwnPort(attempt) || options.onBlocked?.(attempt),
    inbound: declared.serves !== undefined,
    command: spell(kept.program),
    withScratch: (scratch) => commandIn(scratch, workload, installed, variables),
    mounts: [...kept.mounts, ...sharedBy(workload, false)],
    writableMounts: sharedBy(workload, true),
    allowHosts: workload.network,
    ...imageOptions(installed, workload, (word) => fillWord(word, variables)),
    // A host that was started from a desktop has a PATH without Node.
    hostEnv: kept.node ? { ...env, PATH: [dirname(kept.node), env.PATH].filter(Boolean).join(delimiter) } : env,
  }).catch((cause: unknown) => {
    audit.record('launch', { outcome: 'failed', ...event, reason: reasonOf(cause) });
    throw fromSandboxError(cause);
  });
  const stop = (graceMs: number) => process.stop({ graceMs, termGraceMs: TERM_GRACE_MS });
  const { home } = process.scratch;
  try {
    audit.record('launch', { outcome: 'ok', ...event, sandbox: process.receipt });
    if (signal?.aborted) throw new PlugproofError('aborted', 'interrupted');
    if (!declared.serves) return { input: process.stdout, output: process.stdin, home, stop };
    process.stdout.on('data', (chunk: Buffer) => options.onStderr?.(chunk));
    const [url, { transport }] = [String(served), declared.serves];
    const endpoint = { url, transport, exited: process.exited, dial: (port: number) => process.connect(port) };
    const bridge = await bridgeHttp(endpoint, { onNotice });
    // A server of HTTP does not watch its input, so there is nothing to wait for.
    return { input: bridge.stdout, output: bridge.stdin, home, stop: () => bridge.close().then(() => stop(0)) };
  } catch (error) {
    await stop(0);
    throw error;
  }
}
