import { PlugproofError, redact, type SandboxRecord } from '@plugproof/core';
import type { Admission } from '@plugproof/policy';
import { type Client, openClient } from '@plugproof/runtime-probe';
import type { LoadedConfig } from './config.ts';
import type { Context } from './context.ts';
import { withJob } from './job/job.ts';
import { admitPlan, auditAdmission, type Planned, withPlan } from './launch/planning.ts';
import { concealedBy, type Started, startServer, timeoutOf } from './launch/start.ts';
import type { LaunchOptions } from './options.ts';

export interface Session {
  readonly client: Client;
  /** Absent for a remote server. */
  readonly sandbox?: SandboxRecord;
  /** Takes this machine's folders out of a text. */
  readonly portable?: (text: string) => string;
}

/** The admitted servers, for real calls. Each starts when it is first opened. */
export interface Sessions {
  readonly names: readonly string[];
  readonly secrets: readonly string[];
  readonly config: LoadedConfig;
  allowedTools(name: string): readonly string[] | 'all';
  /** Throws `unavailable`, with the server's last words, when it cannot be reached. */
  open(name: string): Promise<Session>;
}

export interface SessionOptions extends LaunchOptions {
  /** The servers that will be opened, when that is known. The others need no approval. */
  readonly use?: readonly string[];
}

/** Plans and admits as `gate` does, so that one approval serves both. */
export const withSessions = <T>(
  options: SessionOptions,
  context: Context,
  work: (sessions: Sessions) => Promise<T>,
): Promise<T> =>
  withJob(options, context, (job) =>
    withPlan(job, {}, async (planned) => {
      context.audit.conceal?.(concealedBy(planned));
      const admission = await admitPlan(planned, { inUse: ({ name }) => options.use?.includes(name) ?? true });
      auditAdmission(admission, job);
      const { admitted, approval, digest, reasons } = admission.record;
      if (admitted) return useSessions(planned, admission, work);
      const approvable = approval === 'missing' || approval === 'stale';
      const lead = approvable
        ? approval === 'stale'
          ? 'the approval is stale'
          : 'the plan needs approval'
        : 'the policy refuses the plan';
      throw new PlugproofError('refused', [lead, ...reasons].join('\n'), {
        hint: approvable ? `Read it with plugproof plan, then pass --approve ${digest}` : undefined,
      });
    }),
  );

export async function useSessions<T>(
  planned: Planned,
  admission: Admission,
  work: (sessions: Sessions) => Promise<T>,
): Promise<T> {
  const { plan, wanted, unwanted, job } = planned;
  const secrets = concealedBy(planned);
  const opened = new Map<string, Promise<Session>>();
  const running: Started[] = [];
  const unavailable = (reason: string) => new PlugproofError('unavailable', redact(reason, secrets));

  /** A server can be both in the folder and in the configuration, as after `import`. The one with allowed tools is meant. */
  function indexOf(name: string): number {
    const usable = plan.servers.findIndex((server) => server.name === name && server.allowedTools.length > 0);
    return usable >= 0 ? usable : plan.servers.findIndex((server) => server.name === name);
  }

  async function open(name: string): Promise<Session> {
    const index = indexOf(name);
    const [leave, server] = [admission.servers[index], wanted[index]];
    if (!leave || !server)
      throw unavailable(
        unwanted.find(({ report }) => report.name === name)?.gap.reason ?? `there is no server "${name}"`,
      );
    if ('refusal' in leave) throw new PlugproofError('refused', `${name}: ${leave.refusal}`);
    const started = await startServer(leave, server, planned);
    if (started.status !== 'started') throw unavailable(started.reason);
    running.push(started);
    try {
      const { signal, progress } = job.context;
      const onTranscript = job.options.transcript
        ? (direction: 'sent' | 'received', line: string) =>
            progress({ type: 'transcript', server: name, direction, line })
        : undefined;
      const client = await openClient(started.endpoint, {
        timeoutMs: timeoutOf(planned),
        secrets,
        signal,
        onTranscript,
      });
      return { client, sandbox: started.first()?.receipt, portable: started.portable };
    } catch (error) {
      if (!(error instanceof PlugproofError) || error.code !== 'unavailable') throw error;
      running.splice(running.indexOf(started), 1);
      const last = (await started.stop()).at(-1);
      const words = last ? (await import('@plugproof/rules')).lastWords(last.stderr) : [];
      throw unavailable(started.portable([error.message, error.hint, ...words].filter(Boolean).join('; ')));
    }
  }

  try {
    return await work({
      names: [...new Set([...plan.servers, ...unwanted.map(({ report }) => report)].map(({ name }) => name))],
      secrets,
      config: job.config,
      allowedTools: (name) => plan.servers[indexOf(name)]?.allowedTools ?? [],
      open(name) {
        const session = opened.get(name) ?? open(name);
        opened.set(name, session);
        return session;
      },
    });
  } finally {
    await Promise.allSettled([...opened.values()].map(async (session) => (await session).client.close()));
    await Promise.all(running.map((started) => started.stop()));
  }
}
