import { NO_AUDIT } from '@plugproof/core';
import type { Admitted } from '@plugproof/policy';
import { type Observation, probe } from '@plugproof/runtime-probe';
import { awaitListening, usualEndpoints } from './http-mode.ts';
import type { Planned } from './planning.ts';
import type { Wanted } from './requests.ts';
import { concealedBy, type Ended, type Started, startServer, timeoutOf } from './start.ts';

export interface Seen {
  readonly started: Started;
  readonly observation: Observation;
  readonly ended: readonly Ended[];
  /** The ports on which it listened while it was silent on stdio. */
  readonly listening?: readonly number[];
  /** Where it was probed in place of stdio. */
  readonly servedAt?: string;
}

interface Subject {
  readonly admitted: Admitted;
  readonly wanted: Wanted;
  readonly planned: Planned;
}

/** The reason for giving up a wait. The default one is an error, which is slow to make. */
const OVER = 'no longer needed';

/** Probes a server and stops it. A package that names no transport, and turns out to serve HTTP, is probed there. */
export async function observe(started: Started, subject: Subject): Promise<Seen> {
  const [overStdio, overHttp] = [new AbortController(), new AbortController()];
  const first = probeAndStop(started, subject, overStdio.signal);
  void started.answered.then(() => overHttp.abort(OVER));
  const watched = awaitListening(started.first, AbortSignal.any([overHttp.signal, whenSettled(first)]));
  const second = watched.then(async (ports) => {
    const seen = namesNoTransport(subject) ? await tryHttp(ports, subject, overHttp.signal, first) : undefined;
    if (seen) overStdio.abort();
    return seen;
  });
  const [stdio, http] = await Promise.allSettled([first, second]);
  if (http.status === 'fulfilled' && http.value)
    return { ...http.value, ended: [...http.value.ended, ...(await started.stop())] };
  if (stdio.status === 'rejected') throw stdio.reason;
  if (http.status === 'rejected' && !overHttp.signal.aborted) throw http.reason;
  return { ...stdio.value, listening: await watched };
}

function whenSettled(work: Promise<unknown>): AbortSignal {
  const controller = new AbortController();
  void Promise.allSettled([work]).then(() => controller.abort(OVER));
  return controller.signal;
}

/** A manifest, a `server.json` and `--` all promise stdio, so for them silence there is a fault. */
const namesNoTransport = ({ admitted: { server }, wanted: { examined } }: Subject): boolean =>
  server.launch.kind === 'bin' && !server.launch.serves && !examined.target.files.entry('server.json');

async function tryHttp(
  ports: readonly number[],
  subject: Subject,
  signal: AbortSignal,
  stdio: Promise<Seen>,
): Promise<Seen | undefined> {
  const over = whenSettled(stdio);
  for (const serves of usualEndpoints(ports)) {
    const started = await startServer(subject.admitted, subject.wanted, subject.planned, serves);
    if (started.status !== 'started') break;
    const seen = await probeAndStop(started, subject, signal);
    if (seen.observation.connected) return { ...seen, servedAt: serves.url };
    if (over.aborted) break;
  }
  return undefined;
}

async function probeAndStop(started: Started, { admitted, planned }: Subject, giveUp: AbortSignal): Promise<Seen> {
  const { progress, audit, signal } = planned.job.context;
  const { name, target, calls } = admitted.server;
  try {
    const observation = await probe(started.endpoint, {
      timeoutMs: timeoutOf(planned),
      calls,
      secrets: concealedBy(planned),
      signal: signal ? AbortSignal.any([signal, giveUp]) : giveUp,
      audit:
        audit === NO_AUDIT
          ? undefined
          : { record: (type, data) => audit.record(type, { target, server: name, ...data }) },
      onTranscript: planned.job.options.transcript
        ? (direction, line) => progress({ type: 'transcript', server: name, direction, line })
        : undefined,
    });
    return { started, observation, ended: await started.stop() };
  } finally {
    await started.stop();
  }
}
