import type { CallRecord } from '@plugproof/core';
import { checkApps } from './checks/apps.ts';
import { missingArguments } from './checks/argument-validation.ts';
import { ping, unknownMethod, unknownNotification, unusualIds } from './checks/basics.ts';
import { type CallRecords, Calls } from './checks/calls.ts';
import { listAgain } from './checks/changed-tools.ts';
import { completion, logLevel, unknownPrompt, unknownResource, unknownTool } from './checks/features.ts';
import { batch, invalidLogLevel, invalidParams, malformedInput, missingMeta } from './checks/invalid-input.ts';
import { invalidCursor, type Lists, readDeclared, stableTools, undeclaredLists } from './checks/lists.ts';
import { subscription, unsupportedVersion } from './checks/modern.ts';
import { checkNegotiation } from './checks/negotiation.ts';
import { checkResultShape } from './checks/results.ts';
import { checkTools } from './checks/tools.ts';
import { interruption, rateLimit } from './run.ts';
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
const BRIEF_MS = 2000;

/** Runs every check of one era, from the most ordinary traffic to the least. False if the server cannot go on to another. */
export async function examine(era: Era, lists: Lists, records: CallRecords): Promise<boolean> {
  const { ledger, run, modern, greeting } = era.session;
  const mayCall = run.options.calls === 'read-only' || run.options.calls === 'all';
  await era.session.enter('listing');
  const listing = readDeclared(era.session, lists);
  await Promise.all([listing, checkResultShape(era.session, modern ? 'server/discover' : 'initialize', greeting)]);
  const untilListed = await era.session.stderrSoFar();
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
  await checkApps(era.session, lists, mayCall);
  const calls = new Calls(era, lists, records);
  try {
    await calls.make(calls.strict);
  } finally {
    // A handler that crashes on a real name as well as on a made-up one gets one finding, the crash.
    const isSameCrash = ({ kind, code }: CallRecord) => code === 'ended' && era.diedOf === `unknown-${kind}`;
    if (era.diedOf && records.some(isSameCrash)) ledger.withdraw(era.diedOf);
  }
  for (const check of WATCHED) ledger.pass(check);
  const free = await calls.ready();
  if (free) {
    await runTrials(era, 'requests', [missingArguments(lists, records)]);
    await leaveCalls(era, lists);
    await runTrials(era, 'invalid', [invalidParams, invalidLogLevel, missingMeta, malformedInput]);
    await runTrials(era, 'invalid', [batch]);
    await era.secondClient?.(era);
  }
  if (calls.tolerant.length > 0) await callTheRest(era, calls, lists, records);
  countStderr(era.session, untilListed + calls.stderrBytes);
  if (!calls.stopped) await era.finish?.(era.session);
  if (free && !calls.stopped && !era.session.stuck) await checkNegotiation(era);
  await shutDown(era.session);
  return !calls.stopped;
}

/** Lists the tools again if one has been called. */
async function leaveCalls({ session }: Era, lists: Lists): Promise<void> {
  const { phase } = session.run;
  if (phase !== 'listing') await session.enter('listing');
  if (phase.startsWith('tool:') && !session.peer.lost) await listAgain(session, lists).catch(rateLimit);
}

/** These tools come after every other check, since one of them may leave the server in any state, and at any later time. */
async function callTheRest(era: Era, calls: Calls, lists: Lists, records: CallRecords): Promise<void> {
  const { ledger } = era.session;
  ledger.excuses = () => true;
  try {
    await calls.make(calls.tolerant);
    if (calls.stopped || era.session.peer.lost || !(await era.session.isFree(BRIEF_MS))) return;
    if (ledger.checks.get('argument-validation')?.status === 'not-checked')
      await runTrials(era, 'requests', [missingArguments(lists, records)]);
    await leaveCalls(era, lists);
  } catch (error) {
    calls.ended(interruption(error), 'tolerated');
  } finally {
    ledger.excuses = (check) => WATCHED.some((each) => each === check);
  }
}

function countStderr({ peer, run }: Session, bytes: number): void {
  if (peer.transport.stderrBytes() !== undefined) run.stderrBytes = Math.max(run.stderrBytes ?? 0, bytes);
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
