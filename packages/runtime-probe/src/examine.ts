import { checkApps } from './checks/apps.ts';
import { missingArguments } from './checks/argument-validation.ts';
import { ping, unknownMethod, unknownNotification, unusualIds } from './checks/basics.ts';
import { type CallRecords, makeCalls } from './checks/calls.ts';
import { completion, logLevel, unknownPrompt, unknownResource, unknownTool } from './checks/features.ts';
import { batch, invalidLogLevel, invalidParams, malformedInput, missingMeta } from './checks/invalid-input.ts';
import { invalidCursor, type Lists, readDeclared, stableTools, undeclaredLists } from './checks/lists.ts';
import { subscription, unsupportedVersion } from './checks/modern.ts';
import { checkNegotiation } from './checks/negotiation.ts';
import { checkResultShape } from './checks/results.ts';
import { checkTools } from './checks/tools.ts';
import type { Era } from './session/era.ts';
import { named } from './session/paging.ts';
import type { Session } from './session/session.ts';
import { runTrials } from './session/trials.ts';

/** These checks apply to every message, so they pass when no message has failed them. */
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
export async function examine(era: Era, lists: Lists, calls: CallRecords): Promise<void> {
  const { ledger, run, modern, greeting } = era.session;
  const mayCall = run.options.calls === 'read-only' || run.options.calls === 'all';
  await era.session.enter('listing');
  const listing = readDeclared(era.session, lists);
  await Promise.all([listing, checkResultShape(era.session, modern ? 'server/discover' : 'initialize', greeting)]);
  const untilListed = await stderrSoFar(era.session);
  countStderr(era.session, untilListed);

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
  await checkTools(era.session, named(lists.tools));

  era.session.peer.stage = 'requests';
  const untilCalls = await stderrSoFar(era.session);
  await checkApps(era.session, lists, mayCall);
  await makeCalls(era.session, lists, calls).catch((error) => {
    // A handler that crashes on a real name as well as on a made-up one gets one finding, the crash.
    if (era.diedOf === `unknown-${run.phase.split(':')[0]}` && era.diedOf) ledger.withdraw(era.diedOf);
    throw error;
  });
  countStderr(era.session, untilListed + (await stderrSoFar(era.session)) - untilCalls);
  for (const check of WATCHED) ledger.pass(check);
  const free = await era.session.isFree();
  if (free) await sendInvalidInput(era, lists, calls);
  if (free) await era.secondClient?.(era);
  await era.finish?.(era.session);
  if (free) await checkNegotiation(era);
  await shutDown(era.session);
}

/** stderr is a pipe of its own, which is given a turn to be read first. */
async function stderrSoFar({ peer, run }: Session): Promise<number> {
  if (peer.transport.stderrBytes() !== undefined) await run.sleep(0);
  return peer.transport.stderrBytes() ?? 0;
}

function countStderr({ peer, run }: Session, bytes: number): void {
  if (peer.transport.stderrBytes() !== undefined) run.stderrBytes = Math.max(run.stderrBytes ?? 0, bytes);
}

async function sendInvalidInput(era: Era, lists: Lists, calls: CallRecords): Promise<void> {
  const { run } = era.session;
  await runTrials(era, 'requests', [missingArguments(lists, calls)]);
  if (run.phase !== 'listing') await era.session.enter('listing');
  await runTrials(era, 'invalid', [invalidParams, invalidLogLevel, missingMeta, malformedInput]);
  await runTrials(era, 'invalid', [batch]);
}

async function shutDown(session: Session): Promise<void> {
  const { peer, ledger, run } = session;
  if (peer.lost) ledger.skip('stdin-close', 'the server had already stopped');
  else await session.enter('shutdown');
  if (session.busy) ledger.skip('stdin-close', 'a call was still running');
  peer.stage = 'closing';
  if (!peer.lost && !session.busy) {
    const exited = await peer.transport.hangUp?.(run.allowing(EXIT_GRACE_MS));
    if (exited === undefined) ledger.skip('stdin-close', 'the exit of its process cannot be seen');
    else if (exited) ledger.pass('stdin-close');
    else ledger.fail('stdin-close', 'warning', 'The server keeps running after its stdin is closed');
  }
  await peer.transport.close();
}
