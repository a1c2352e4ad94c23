import { PlugproofError, redact, type Tool } from '@plugproof/core';
import { Interruption, Run, seconds } from './run.ts';
import { call, wantedInput } from './session/call.ts';
import { erasOf } from './session/open.ts';
import { named, readPages } from './session/paging.ts';
import type { Session } from './session/session.ts';
import type { Client, Endpoint, ProbeOptions } from './types.ts';

/** Connects for real calls, which may run side by side. It reports no faults, and tolerates those that it can. */
export async function openClient(endpoint: Endpoint, options: Omit<ProbeOptions, 'calls'> = {}): Promise<Client> {
  const run = new Run(endpoint, options);
  const fail = (message: string) => new PlugproofError('unavailable', redact(message, run.secrets));
  const plainly = (error: unknown): never => {
    throw error instanceof Interruption ? fail(error.message) : error;
  };
  let session: Session;
  try {
    const { value: era } = await erasOf(endpoint, run, []).next();
    if (!era) throw fail('the server speaks no known revision');
    session = era.session;
    await session.enter('listing');
  } catch (error) {
    await run.close();
    return plainly(error);
  }

  let closed = false;
  let listed: Promise<readonly Tool[]> | undefined;
  const listTools = async () => {
    const { items, refused } = await readPages(session, 'tools').catch(plainly);
    if (refused && session.declares('tools')) throw fail(`tools/list got ${session.describe(refused)}`);
    return named(items);
  };
  return {
    serverInfo: session.serverInfo,
    protocolVersion: session.version,
    listTools() {
      listed = listTools();
      return listed;
    },
    async callTool(name, args, { timeoutMs = run.timeoutMs } = {}) {
      // Over stateless HTTP, the tool's schema says which arguments also go in headers.
      if (session.modern && run.transport !== 'stdio') listed ??= listTools();
      const tool = (await listed?.catch(() => undefined))?.find((candidate) => candidate.name === name);
      await session.enter(`tool:${name}`);
      const reply = await call(session, 'tools/call', { name, arguments: args ?? {} }, timeoutMs, tool).catch(plainly);
      if (reply.kind === 'silent') throw fail(`timed out after ${seconds(timeoutMs)}`);
      if (reply.kind === 'error' && reply.code !== undefined) {
        throw Object.assign(new Error(run.quote(reply.message, 1000)), { code: reply.code });
      }
      if (reply.kind !== 'result') throw fail(session.describe(reply));
      if (reply.result.resultType !== 'input_required') return reply.result;
      throw fail(
        `the tool needs ${run.quote(wantedInput(reply.result) ?? 'more input')}, which this client does not offer`,
      );
    },
    async close() {
      if (closed) return;
      closed = true;
      const { peer } = session;
      peer.lose(new Interruption('exited', 'the client was closed'));
      try {
        await session.enter('shutdown');
        // The calls were real, so the server gets a moment to save what they changed.
        if (!options.signal?.aborted) await peer.transport.hangUp?.(run.patienceMs);
        await peer.transport.close();
      } finally {
        await run.close();
      }
    },
  };
}
