import { PlugproofError } from '@plugproof/core';
import type { Circumstances } from '@plugproof/rules';
import { blockedStart, diagnose } from '@plugproof/rules/internal';
import type { Inspected } from '../../../inspect/inspect.ts';
import type { RunContext } from '../../../run/context.ts';
import type { Runnable } from '../../../run/processes.ts';
import { hasMadeUpArguments, liveFacts, typedPlaceholders } from '../facts.ts';
import { Probing } from '../probe.ts';
import { settleCalls } from '../settle-calls.ts';
import { type Stall, watchForStall } from '../stall.ts';
import { AS_DECLARED, type Guess } from './guess.ts';
import type { Tried } from './outcome.ts';

/** The server to start, as it was planned. */
export interface Subject {
  readonly runnable: Runnable;
  readonly inspected: Inspected;
  readonly context: RunContext;
  readonly unmetNode?: Circumstances['unmetNode'];
}

/** One way of starting a server, under way. */
export class Try {
  readonly guess: Guess;
  readonly probing: Probing;
  /** Undefined if this machine could not launch the guess. */
  readonly ended: Promise<Tried | undefined>;
  /** Only a server on stdio can stall. */
  readonly stalled?: Promise<Stall>;
  stall?: Stall;

  constructor(guess: Guess, started: Runnable, subject: Subject, calls = guess.forUsage && ('none' as const)) {
    const { runnable, inspected, context, unmetNode } = subject;
    const { workload } = started.permit;
    const { launch } = workload;
    const [guessed, { serves }] = [Object.keys(guess.env), guess];
    const madeUpValues = guessed.length + typedPlaceholders(workload).length > 0 || hasMadeUpArguments(launch);
    const typedUrl = inspected.target.origin === 'remote';
    this.guess = guess;
    this.probing = new Probing(started, { serves, guessed, madeUpValues, calls, typedUrl }, context);
    if (launch.kind !== 'remote' && !launch.serves && !serves) this.stalled = watchForStall(this.probing, context);
    this.ended = this.probing.result.then(
      (seen) => {
        const result = { ...seen, unmetNode, listening: this.stall?.ports };
        const facts = liveFacts(result, { workload: runnable.permit.workload, inspected }, context);
        const observation = settleCalls(
          seen.observation,
          seen.exits.map(({ behaviour }) => behaviour),
          (failure) => blockedStart({ ...facts, probe: { ...facts.probe, failure } }),
        );
        const diagnosis = diagnose({ ...facts, probe: observation });
        return { guess, started, result: { ...result, observation }, diagnosis };
      },
      (error: unknown) => {
        if (guess !== AS_DECLARED && error instanceof PlugproofError && error.code === 'unavailable') return undefined;
        throw error;
      },
    );
  }
}
