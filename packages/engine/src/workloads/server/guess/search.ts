import { PlugproofError } from '@plugproof/core';
import type { Circumstances } from '@plugproof/rules';
import { diagnose } from '@plugproof/rules/internal';
import type { Inspected } from '../../../inspect/inspect.ts';
import type { RunContext } from '../../../run/context.ts';
import type { Runnable } from '../../../run/processes.ts';
import { hasMadeUpArguments, liveFacts, typedPlaceholders } from '../facts.ts';
import { Probing } from '../probe.ts';
import { type Stall, watchForStall } from '../stall.ts';
import { AS_DECLARED, applyGuess, flagsOf, type Guess } from './guess.ts';
import { buildsOn, isFault, isHollow, isRunning, linesOf, mostTelling, type Tried } from './outcome.ts';
import { follow, nextGuesses, type Room, type Setback } from './rank.ts';
import { httpGuesses, roomFor } from './room.ts';

export interface SearchInput {
  readonly runnable: Runnable;
  readonly inspected: Inspected;
  readonly context: RunContext;
  readonly mayGuess: boolean;
  readonly unmetNode?: Circumstances['unmetNode'];
}

interface Try {
  readonly guess: Guess;
  readonly probing: Probing;
  /** Undefined if this machine could not launch the guess. */
  readonly ended: Promise<Tried | undefined>;
  readonly stalled?: Promise<Stall>;
  stall?: Stall;
}

const MAX_GUESSES = 8;

/**
 * Probes a server as declared, and if that does not start it, with one guess after another. A try that stalls is left
 * running beside the next, since on a busy machine it may be only slow.
 */
export class Search {
  readonly #input: SearchInput;
  readonly #running = new Set<Try>();
  readonly #tried: Tried[] = [];
  readonly #seen = new Set<string>();
  #queue: Guess[] = [];
  #guessesLeft = MAX_GUESSES;
  #room?: Room;

  constructor(input: SearchInput) {
    this.#input = input;
  }

  async run(): Promise<Tried> {
    let found: Tried | undefined;
    try {
      this.#begin(AS_DECLARED);
      while (!found && this.#running.size > 0) found = await this.#step();
    } finally {
      for (const { probing } of this.#running) probing.giveUp();
      const ends = await Promise.allSettled(Array.from(this.#running, ({ ended }) => ended));
      this.#tried.push(...ends.flatMap((end) => (end.status === 'fulfilled' && end.value) || []));
    }
    this.#input.context.signal?.throwIfAborted();
    // Guesses beside a start that was only slow must not make the report depend on the machine's load.
    if (found?.guess === AS_DECLARED) return this.#withoutFatalCalls(found);
    const all = this.#tried.toSorted((a, b) => Number(b.guess === AS_DECLARED) - Number(a.guess === AS_DECLARED));
    const chosen = found ?? mostTelling(all);
    if (!chosen) throw new Error('the launch as declared gave no result');
    const { result, ...rest } = await this.#withoutFatalCalls(chosen);
    const others = all.flatMap((each) => (each === chosen ? [] : each.result.exits));
    const untried = this.#canGuess(chosen.result.exits[0]) ? undefined : this.#documentedFlags();
    return { ...rest, result: { ...result, untried, exits: [...result.exits, ...others] } };
  }

  /** Waits for a try to end or stall, and begins the next. Gives the one that worked. */
  async #step(): Promise<Tried | undefined> {
    const events = [...this.#running].flatMap((each) => [
      each.ended.then((tried) => ({ each, tried, stall: undefined })),
      ...(each.stalled && !each.stall ? [each.stalled.then((stall) => ({ each, tried: undefined, stall }))] : []),
    ]);
    const { each, tried, stall } = await Promise.race(events);
    if (stall) {
      each.stall = stall;
      if (each.guess.forUsage) each.probing.giveUp();
      else this.#planAfter(each, stall, stall.ports);
    } else this.#running.delete(each);
    if (tried) {
      this.#tried.push(tried);
      if ((isRunning(tried) && !isHollow(tried)) || diedInCall(tried)) return this.#orDeclared(tried);
      const kind = tried.diagnosis?.cause === 'blocked' ? 'asked' : 'broke';
      const isEnded = tried.result.observation.failure?.kind !== 'timeout';
      // Once the server has crashed, only more of the same is tried. Another way of starting it would hide the crash.
      if (isEnded && isFault(tried))
        this.#queue = this.#queue.filter((next) => next.isUsual && buildsOn(next, tried.guess));
      if (isEnded && !tried.guess.serves) this.#planAfter(each, { kind, lines: linesOf(tried) }, []);
    }
    const isWaiting = () => [...this.#running].some(({ stall: stalled, probing }) => !stalled || probing.answered);
    while (!isWaiting() && this.#queue.length > 0) this.#begin(this.#queue.shift() ?? AS_DECLARED);
    return undefined;
  }

  /** The launch as declared is preferred, if it has answered meanwhile. */
  async #orDeclared(tried: Tried): Promise<Tried> {
    const declared = [...this.#running].find(({ guess, probing }) => guess === AS_DECLARED && probing.answered);
    const late = await declared?.ended;
    return late && isRunning(late) && !isHollow(late) ? late : tried;
  }

  #canGuess = (process?: { readonly receipt: { verified: boolean; network: string } }): boolean =>
    this.#input.mayGuess && process?.receipt.verified === true && process.receipt.network === 'none';

  #planAfter({ guess, probing }: Try, { kind, lines }: Omit<Setback, 'guess'>, ports: readonly number[]): void {
    if (!probing.processes.first) return;
    const guesses = this.#canGuess(probing.processes.first)
      ? nextGuesses({ guess, kind, lines }, this.#roomToGuess())
      : [];
    const overHttp = this.#queue.some(({ serves }) => serves) ? [] : httpGuesses(guess, ports, this.#input);
    this.#queue.unshift(...guesses, ...overHttp);
  }

  #roomToGuess(): Room {
    this.#room ??= roomFor(this.#input);
    return this.#room;
  }

  #documentedFlags(): Circumstances['untried'] {
    const [usual] = this.#input.runnable.permit.workload.command ? this.#roomToGuess().hints.recipes : [];
    const flags = usual ? flagsOf(follow(AS_DECLARED, usual, this.#roomToGuess())) : [];
    return usual && flags.length > 0 ? { flags, from: usual.from } : undefined;
  }

  #begin(guess: Guess): void {
    const key = JSON.stringify([flagsOf(guess).sort(), guess.serves]);
    const isGuess = guess !== AS_DECLARED && !guess.serves;
    if (this.#seen.has(key) || (isGuess && this.#guessesLeft === 0)) return;
    this.#seen.add(key);
    const started = applyGuess(this.#input.runnable, guess);
    if (!started) return;
    const { context } = this.#input;
    const { name, target, launch } = started.permit.workload;
    if (isGuess) {
      this.#guessesLeft--;
      context.progress({
        type: 'step',
        target,
        server: name,
        message: `trying ${[...Object.keys(guess.env), ...guess.args].join(' ') || guess.bin}`,
      });
    }
    const probing = this.#probe(guess, started);
    const isOverStdio = launch.kind !== 'remote' && !launch.serves && !guess.serves;
    const ended = probing.result.then(
      (result) => this.#diagnosed(guess, started, { ...result, listening: each.stall?.ports }),
      (error: unknown) => {
        if (guess !== AS_DECLARED && error instanceof PlugproofError && error.code === 'unavailable') return undefined;
        throw error;
      },
    );
    const each: Try = {
      guess,
      probing,
      ended,
      stalled: isOverStdio ? watchForStall(probing, context.launch.timeoutMs) : undefined,
    };
    this.#running.add(each);
  }

  #probe({ env, serves, forUsage }: Guess, started: Runnable, calls = forUsage && ('none' as const)): Probing {
    const { inspected, context } = this.#input;
    const { workload } = started.permit;
    const guessed = Object.keys(env);
    const madeUpValues = guessed.length + typedPlaceholders(workload).length > 0 || hasMadeUpArguments(workload.launch);
    return new Probing(
      started,
      { serves, guessed, madeUpValues, calls, typedUrl: inspected.target.origin === 'remote' },
      context,
    );
  }

  #diagnosed(guess: Guess, started: Runnable, seen: Tried['result']): Tried {
    const { runnable, inspected, context, unmetNode } = this.#input;
    const result = { ...seen, unmetNode };
    const diagnosis = diagnose(liveFacts(result, { workload: runnable.permit.workload, inspected }, context));
    return { guess, started, result, diagnosis };
  }

  /** A server that a made-up key kills in a call is probed again without calls, so that the rest of it is checked. */
  async #withoutFatalCalls(tried: Tried): Promise<Tried> {
    if (!diedInCall(tried)) return tried;
    const { guess, started, result } = tried;
    const again = await this.#probe(guess, started, 'none').result;
    const uncalled = `with made-up values it did not get through ${result.observation.failure?.phase.replace(':', ' ')}; give real ones with --env`;
    return this.#diagnosed(guess, started, { ...again, uncalled, exits: [...again.exits, ...result.exits] });
  }
}

const diedInCall = ({ guess, diagnosis, result }: Tried): boolean =>
  !guess.forUsage &&
  diagnosis?.cause === 'blocked' &&
  result.exits.length > 0 &&
  /^(?:tool|resource|prompt):/.test(result.observation.failure?.phase ?? '');
