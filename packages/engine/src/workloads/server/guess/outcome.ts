import { literalPattern, wasRefused } from '@plugproof/core/internal';
import {
  type Diagnosis,
  hasStackTrace,
  isBug,
  isLoadError,
  plainLines,
  stderrText,
  wantedVariables,
} from '@plugproof/rules/internal';
import type { Runnable } from '../../../run/processes.ts';
import type { ProbeResult } from '../probe.ts';
import type { Guess } from './guess.ts';

/** One way of starting a server, and what came of it. */
export interface Tried {
  readonly guess: Guess;
  readonly started: Runnable;
  readonly result: ProbeResult;
  readonly diagnosis?: Diagnosis;
}

/** All that it said: on its streams, and in refusing the handshake or its list of tools. */
export function linesOf({ result: { exits, printed = '', observation } }: Tried): string[] {
  const { failure, scorecard } = observation;
  const process = exits[failure?.connection ?? 0] ?? exits.at(-1);
  const refusal =
    failure?.kind === 'protocol' ? failure.message : scorecard.find(({ id }) => id === 'tools/list')?.reason;
  return plainLines([printed, process ? stderrText(process.stderr) : '', refusal ?? ''].join('\n'));
}

/** It got as far as a session, so whatever else went wrong is for the rules to judge. */
const isRunning = ({ guess, result, diagnosis }: Tried): boolean =>
  !guess.forUsage && result.observation.connected && diagnosis?.cause !== 'blocked';

/** Some servers start without their key, say so, and serve nothing. */
function isHollow(tried: Tried): boolean {
  const { tools, prompts, resources, failure, scorecard } = tried.result.observation;
  if (failure || tools.length + prompts.length + resources.length > 0) return false;
  const listWasRefused = scorecard.some(
    ({ id, status, code }) => id === 'tools/list' && (status === 'fail' || code === 'error-reply'),
  );
  return listWasRefused || wantedVariables(linesOf(tried)).length > 0;
}

/** It was a made-up value, or the lack of a network, that ended it in a call. */
export const diedInCall = ({ guess, diagnosis, result }: Tried): boolean =>
  !guess.forUsage &&
  diagnosis?.cause === 'blocked' &&
  result.exits.length > 0 &&
  /^(?:tool|resource|prompt):/.test(result.observation.failure?.phase ?? '');

export const hasStarted = (tried: Tried): boolean => (isRunning(tried) && !isHollow(tried)) || diedInCall(tried);

/** It came to grief before any call, and had been refused by the stand-in. That may be the cause, or only telemetry. */
export function failedAfterRefusal(tried: Tried): boolean {
  const { exits, observation } = tried.result;
  if (tried.guess.forUsage || observation.failure?.kind === 'timeout') return false;
  const listFailed = observation.scorecard.some(({ id, status }) => id.endsWith('/list') && status === 'fail');
  const endedEarly = observation.failure !== undefined && !observation.failure.phase.includes(':');
  return (!hasStarted(tried) || listFailed || endedEarly) && exits.some(({ behaviour }) => wasRefused(behaviour));
}

/** It failed by its own fault, and not because the guess was a wrong one. */
export function isFault(tried: Tried): boolean {
  const { guess, diagnosis, result } = tried;
  if (guess.forUsage || guess.serves || diagnosis?.cause === 'blocked' || isRunning(tried)) return false;
  if (guess.from.length === 0 || diagnosis?.cause === 'read-only') return true;
  if (diagnosis?.cause === 'timeout') return Boolean(guess.isUsual && result.listening?.length);
  const lines = linesOf(tried);
  const added = [...guess.args, ...Object.values(guess.env)].filter((word) => word.length > 2);
  const quotesGuess = (line: string) =>
    added.some((word) => new RegExp(`['"\`]${literalPattern(word)}['"\`]`).test(line));
  if (lines.some(isBug) || result.exits[0]?.exit.signal) return true;
  if (lines.some(quotesGuess)) return false;
  const threw = result.exits.some(({ stderr }) => hasStackTrace(stderrText(stderr)));
  // An argument may have been misread, so with one, a message that we do not know may be about that.
  const isSure =
    guess.args.length === 0 ? guess.isUsual && lines.length > 0 : threw && (guess.isUsual || guess.demandsMet > 0);
  return lines.some(isLoadError) || Boolean(isSure && !guess.isHunch);
}

/** Whether `guess` has all that `other` has. */
export const buildsOn = (guess: Guess, other: Guess): boolean =>
  guess.bin === other.bin &&
  other.args.every((arg, index) => guess.args[index] === arg) &&
  Object.keys(other.env).every((name) => name in guess.env);

function endAlike(one: Tried, other: Tried): boolean {
  const [last, otherLast] = [one, other].map((tried) => linesOf(tried).at(-1)?.replace(/\d+/g, ''));
  return last !== undefined && last === otherLast;
}

/** When no try gave a working server: the one that tells its user the most. The first is the launch as declared. */
export function mostTelling(all: readonly Tried[]): Tried | undefined {
  const blocked = all.filter(
    ({ guess, diagnosis }) => diagnosis?.cause === 'blocked' && !guess.forUsage && !guess.serves,
  );
  // A crash is excused if the usual settings turn it into a lack of something else.
  const isExcused = (fault: Tried) =>
    blocked.some(
      (each) =>
        each.guess.isUsual &&
        buildsOn(each.guess, fault.guess) &&
        !buildsOn(fault.guess, each.guess) &&
        !(each.guess.isHunch && endAlike(each, fault)),
    );
  const faults = all.filter((each) => isFault(each) && !isExcused(each));
  const progressOf = ({ guess, diagnosis }: Tried) =>
    guess.demandsMet + (diagnosis?.cause === 'blocked' && diagnosis.code !== 'needs-configuration' ? 10 : 0);
  const fault = faults.findLast(({ guess }) => guess.demandsMet > 0) ?? faults[0];
  // A start that served nothing for want of its key must not hide a crash with that key.
  const crash = faults.find((each) => linesOf(each).some((line) => isBug(line) || isLoadError(line)));
  const hollow = all.find(isRunning);
  return (
    (hollow && (crash ?? hollow)) ?? fault ?? blocked.toSorted((a, b) => progressOf(b) - progressOf(a))[0] ?? all[0]
  );
}
