import { setTimeout as sleep } from 'node:timers/promises';
import { PlugproofError, redact, type Tool } from '@plugproof/core';
import type { Permit, RefusedWorkload, WorkloadOutcome } from '@plugproof/policy/internal';
import { lastWords, wantedVariables } from '@plugproof/rules/internal';
import type { Servers } from '@plugproof/runner';
import { type Client, openClient } from '@plugproof/runtime-probe';
import type { Inspected } from '../../inspect/inspect.ts';
import type { RunContext } from '../../run/context.ts';
import { Processes, type Runnable, type SessionRecord } from '../../run/processes.ts';
import { installAndBuild } from '../install-script/build.ts';
import { clientOptions, connectServer } from './connect.ts';
import { inPluginCache } from './plugin-cache.ts';

/** The servers that a request's steps can name. */
export interface Callable {
  readonly skipped: readonly WorkloadOutcome[];
  readonly permits: readonly (Permit | RefusedWorkload)[];
  readonly inspected: readonly Inspected[];
}

const SIGN_OF_LIFE_MS = 3000;

interface OpenSession {
  readonly processes: Processes;
  client?: Client;
  tools: readonly Tool[];
  readonly called: string[];
  crashed: boolean;
}

/** Lets `work` make real calls. Each server is opened at most once, and starts then, and what it did comes back by workload id. */
export async function callServers<Result>(
  { permits, skipped, inspected }: Callable,
  context: RunContext,
  work: (servers: Servers) => Promise<Result>,
): Promise<{ readonly result: Result; readonly sessions: ReadonlyMap<string, SessionRecord> }> {
  const servers = permits.filter(({ workload }) => workload.kind === 'server');
  const opening: Promise<unknown>[] = [];
  const sessions: OpenSession[] = [];
  const unavailable = (reason: string) => new PlugproofError('unavailable', redact(reason, context.secrets));

  /** A server can be both in the folder and in the configuration, as after `import`. The one with allowed tools is meant. */
  function named(name: string): Permit | RefusedWorkload | undefined {
    const candidates = servers.filter(({ workload }) => workload.name === name);
    return candidates.find(({ workload }) => workload.allowedTools.length > 0) ?? candidates[0];
  }

  async function open(name: string) {
    const permit = named(name);
    const gaps = skipped.flatMap(({ notChecked }) => notChecked);
    if (!permit)
      throw unavailable(gaps.find(({ server }) => server === name)?.reason ?? `there is no server "${name}"`);
    if ('refusal' in permit) throw new PlugproofError('refused', `${name}: ${permit.refusal}`);
    const installed = await installAndBuild(permit, context);
    if (installed.status !== 'installed') throw unavailable(installed.reason);
    const target = inspected.find(({ found }) => found.path === permit.workload.target)?.target;
    const runnable = target ? inPluginCache({ permit, installed }, target) : { permit, installed };
    const start = (given: Runnable) => {
      const session: OpenSession = { processes: new Processes(given, context), tools: [], called: [], crashed: false };
      sessions.push(session);
      return { ...session, connection: connect(session, target?.origin === 'remote', context) };
    };
    const { connection, processes } = start(runnable);
    return connection.catch(async (error: unknown) => {
      const refusal = processes.sentUpstream().find(({ answer }) => answer === 'refused');
      if (!refusal || !(error instanceof PlugproofError) || error.code !== 'unavailable') throw error;
      const explained = unavailable(`${error.message}; the sandbox refused ${refusal.what}`);
      if (context.traffic.hasRepliesFor(permit.workload.target)) throw explained;
      // Some servers start offline, but give up when they take our refusal for the API's.
      return start({ ...runnable, standIn: false }).connection.catch(() => Promise.reject(explained));
    });
  }

  const names = [
    ...servers.map(({ workload }) => workload.name),
    ...skipped.flatMap(({ server }) => server?.name ?? []),
  ];
  let result: Result;
  try {
    result = await work({
      names: [...new Set(names)],
      secrets: context.secrets,
      allowedTools: (name) => named(name)?.workload.allowedTools ?? [],
      open(name) {
        const connection = open(name);
        opening.push(connection);
        return connection;
      },
    });
  } finally {
    await Promise.allSettled(opening);
    if (!context.signal?.aborted) await Promise.allSettled(sessions.map(awaitSignOfLife));
    await Promise.allSettled(sessions.map(({ client }) => client?.close()));
    await Promise.all(sessions.map(({ processes }) => processes.stop()));
  }
  const records = new Map<string, SessionRecord>();
  for (const { processes, tools, called, crashed } of sessions) {
    const { workload, installed } = processes;
    records.set(workload.id, {
      installed,
      tools: processes.forReport(tools),
      called,
      crashed,
      exits: [...(records.get(workload.id)?.exits ?? []), ...(await processes.stop())],
    });
  }
  return { result, sessions: records };
}

/** A server may die just after its last answer. Closing its input at once would pass that off as a shutdown. */
async function awaitSignOfLife({ client, processes, called }: OpenSession): Promise<void> {
  const process = await processes.latest();
  if (!client || !process || called.length === 0) return;
  const answered = client.listTools().catch(() => process.exited);
  await Promise.race([answered, process.exited, sleep(SIGN_OF_LIFE_MS, undefined, { ref: false })]);
}

/** Throws `unavailable`, with the server's last words, when it cannot be reached. */
async function connect(session: OpenSession, typedUrl: boolean, context: RunContext): ReturnType<Servers['open']> {
  const { processes } = session;
  try {
    const { endpoint } = await connectServer(processes, { typedUrl });
    const client = await openClient(endpoint, clientOptions(processes.workload, context));
    session.client = client;
    // The end of its input is how a process is told to stop. A client may have tried and dropped others before this one.
    const process = await processes.latest();
    void process?.exited.then(() => {
      session.crashed = !process.stdin.writableEnded;
    });
    if (process && !process.intercepting && context.traffic.hasRepliesFor(processes.workload.target))
      throw new PlugproofError('unavailable', 'canned and replayed replies need the bubblewrap or unshare sandbox');
    return {
      async sentUpstream() {
        // Entering a phase waits for what the server is still sending, such as a request that it does not wait for.
        const tool = session.called.at(-1);
        await process?.phase(tool === undefined ? 'listing' : `tool:${tool}`);
        return processes.sentUpstream();
      },
      sandbox: processes.first?.receipt,
      portable: (text) => processes.stripLocalPaths(text),
      client: {
        serverInfo: client.serverInfo,
        async listTools() {
          session.tools = await client.listTools();
          return session.tools;
        },
        callTool(name, args) {
          session.called.push(name);
          return client.callTool(name, args);
        },
      },
    };
  } catch (error) {
    if (!(error instanceof PlugproofError) || error.code !== 'unavailable') throw error;
    const last = (await processes.stop()).at(-1);
    const said = last ? lastWords(last.stderr) : [];
    const flags = wantedVariables(said, Object.keys(processes.workload.values)).map((name) => `--env ${name}=VALUE`);
    const advice = flags.length > 0 && `a request gets no made-up values, so pass ${flags.join(' ')}`;
    const reasons = [error.message, error.hint, ...said, advice];
    throw new PlugproofError('unavailable', processes.forReport(reasons.filter(Boolean).join('; ')));
  }
}
