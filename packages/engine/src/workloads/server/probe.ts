import { NO_AUDIT, type StdioLaunch } from '@plugproof/core';
import { spell, type Word } from '@plugproof/core/internal';
import { type Observation, probe } from '@plugproof/runtime-probe';
import type { Inspected } from '../../inspect/inspect.ts';
import type { Installed } from '../../install/installer.ts';
import type { RunContext } from '../../run/context.ts';
import { type ProcessExit, Processes, type Runnable } from '../../run/processes.ts';
import { clientOptions, connectServer } from './connect.ts';
import { awaitListening } from './listening.ts';

/** All that was seen of a server, with this machine's folders and the secrets taken out. */
export interface ProbeResult {
  readonly installed: Installed;
  readonly observation: Observation;
  readonly exits: readonly ProcessExit[];
  readonly placeholders: readonly string[];
  /** The ports on which it listened while it was silent on stdio. */
  readonly listening?: readonly number[];
  /** Where it was probed in place of stdio. */
  readonly servedAt?: string;
}

/** The reason for giving up a wait. The default one is an error, which is slow to make. */
const OVER = 'no longer needed';

/** Probes a server and stops it. A package that names no transport, and turns out to serve HTTP, is probed there. */
export async function probeServer(
  runnable: Runnable,
  { target }: Inspected,
  context: RunContext,
): Promise<ProbeResult> {
  const { launch, name, target: path } = runnable.permit.workload;
  context.progress({ type: 'step', target: path, server: name, message: 'probing' });
  const processes = new Processes(runnable, context);
  const [asDeclared, overHttp, settled] = [new AbortController(), new AbortController(), new AbortController()];
  const options = { typedUrl: target.origin === 'remote', onAnswer: () => overHttp.abort(OVER) };
  const first = probeAndStop(processes, options, asDeclared.signal, context).finally(() => settled.abort(OVER));
  const listening = awaitListening(() => processes.first, AbortSignal.any([overHttp.signal, settled.signal]));
  // A manifest, a server.json and `--` all promise stdio, so for them silence there is a fault.
  const namesNoTransport = launch.kind === 'bin' && !launch.serves && !target.files.entry('server.json');
  const second = listening.then(async (ports) => {
    for (const serves of namesNoTransport ? usualEndpoints(ports) : []) {
      const result = await probeAndStop(new Processes(runnable, context), { serves }, overHttp.signal, context);
      if (result.observation.connected) {
        asDeclared.abort();
        return { ...result, servedAt: spell(serves.url) };
      }
      if (settled.signal.aborted) break;
    }
    return undefined;
  });
  const [declared, http] = await Promise.allSettled([first, second]);
  context.signal?.throwIfAborted();
  if (http.status === 'fulfilled' && http.value)
    return { ...http.value, exits: [...http.value.exits, ...(await processes.stop())] };
  if (declared.status === 'rejected') throw declared.reason;
  if (http.status === 'rejected' && !overHttp.signal.aborted) throw http.reason;
  return { ...declared.value, listening: await listening };
}

/** Where MCP is usually served. */
const usualEndpoints = (ports: readonly number[]): NonNullable<StdioLaunch<Word>['serves']>[] =>
  ports.slice(0, 2).flatMap((port) =>
    ['mcp', 'sse', ''].map((path) => ({
      url: [`http://localhost:${port}/${path}`],
      transport: path === 'sse' ? 'sse' : 'streamable-http',
    })),
  );

async function probeAndStop(
  processes: Processes,
  options: Parameters<typeof connectServer>[1],
  giveUp: AbortSignal,
  context: RunContext,
): Promise<ProbeResult> {
  const { audit, signal } = context;
  const { workload, installed } = processes;
  const subject = { target: workload.target, server: workload.name };
  try {
    const { endpoint, placeholders } = await connectServer(processes, options);
    const observation = await probe(endpoint, {
      ...clientOptions(workload, context),
      calls: workload.calls,
      signal: signal ? AbortSignal.any([signal, giveUp]) : giveUp,
      audit: audit === NO_AUDIT ? undefined : { record: (type, data) => audit.record(type, { ...subject, ...data }) },
    });
    return { installed, placeholders, observation: processes.forReport(observation), exits: await processes.stop() };
  } finally {
    await processes.stop();
  }
}
