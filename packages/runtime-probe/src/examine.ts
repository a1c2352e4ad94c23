import { ping, unknownMethod, unknownNotification, unusualIds } from './checks/basics.ts';
import { type Calls, makeCalls, missingArguments } from './checks/calls.ts';
import { completion, logLevel, unknownPrompt, unknownResource, unknownTool } from './checks/features.ts';
import {
  batch,
  checkNegotiation,
  invalidLogLevel,
  invalidParams,
  malformedInput,
  missingMeta,
} from './checks/invalid-input.ts';
import { invalidCursor, type Lists, readDeclared, stableTools, undeclaredLists } from './checks/lists.ts';
import { subscription, unsupportedVersion } from './checks/modern.ts';
import { judgeResult } from './checks/results.ts';
import { judgeTools } from './checks/tools.ts';
import { seconds } from './run.ts';
import type { Era } from './session/era.ts';
import { named } from './session/paging.ts';
import type { Session } from './session/session.ts';
import { runTrials } from './session/trials.ts';

/** Checks that every message is held to, and that pass by nothing being seen. */
const WATCHED = [
  'stdout-pollution',
  'invalid-envelope',
  'message-limit',
  'early-request',
  'discover',
  'result-type',
  'server-identity',
  'reserved-error-code',
  'cache-hints',
  'http-reply',
] as const;

const EXIT_GRACE_MS = 5000;

/** Runs every check of one era, from the most ordinary traffic to the least. */
export async function examine(era: Era, lists: Lists, calls: Calls): Promise<void> {
  const { ledger, run, modern, greeting } = era.session;
  const mayCall = run.options.calls === 'read-only' || run.options.calls === 'all';
  await era.session.enter('listing');
  const listing = readDeclared(era.session, lists);
  await Promise.all([listing, judgeResult(era.session, modern ? 'server/discover' : 'initialize', greeting)]);

  await runTrials(era, 'notified', [ping]);
  await runTrials(era, 'notified', [unknownNotification]);
  await runTrials(era, 'requests', [
    unusualIds,
    unknownMethod,
    undeclaredLists(lists),
    invalidCursor,
    stableTools(lists),
    unsupportedVersion,
    subscription,
    unknownTool,
    unknownResource(lists),
    unknownPrompt(lists, mayCall),
    completion(lists, mayCall),
    logLevel,
    ...(era.trials ?? []),
  ]);
  await judgeTools(era.session, named(lists.tools));

  era.session.peer.stage = 'requests';
  await makeCalls(era.session, lists, calls);
  for (const check of WATCHED) ledger.pass(check);
  if (await isFree(era.session)) await sendInvalidInput(era, lists, calls);
  await era.finish?.(era.session);
  await shutDown(era.session);
}

/** A call that was given up on may hold the server's only thread. */
async function isFree(session: Session): Promise<boolean> {
  if (!session.busy) return true;
  const reply = await session.request(session.fenceMethod, undefined, { timeoutMs: session.run.patienceMs });
  return reply.kind !== 'silent';
}

async function sendInvalidInput(era: Era, lists: Lists, calls: Calls): Promise<void> {
  const { ledger, run } = era.session;
  await runTrials(era, 'requests', [missingArguments(lists, calls)]);
  if (run.phase !== 'listing') await era.session.enter('listing');
  await runTrials(era, 'invalid', [invalidParams, invalidLogLevel, missingMeta, malformedInput]);
  await runTrials(era, 'invalid', [batch]);
  if (era.session.busy) ledger.skip('stdin-close', 'a call was still running');
  await checkNegotiation(era);
}

async function shutDown(session: Session): Promise<void> {
  const { peer, ledger, run } = session;
  if (peer.lost) ledger.skip('stdin-close', 'the server had already stopped');
  else await session.enter('shutdown');
  peer.stage = 'closing';
  if (!peer.lost && !session.busy) {
    const graceMs = Math.min(run.timeoutMs, EXIT_GRACE_MS);
    const exited = await peer.transport.hangUp?.(graceMs);
    if (exited === undefined) ledger.skip('stdin-close', 'the process’s exit cannot be seen');
    else if (exited) ledger.pass('stdin-close');
    else
      ledger.fail('stdin-close', 'warning', `The server was still running ${seconds(graceMs)} after its stdin closed`);
  }
  await peer.transport.close();
}
