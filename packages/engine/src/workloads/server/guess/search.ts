import type { SandboxRecord } from '@plugproof/core';
import { allowsGuesses } from '@plugproof/policy/internal';
import { AS_DECLARED, applyGuess, flagsOf, type Guess, guessFrom } from './guess.ts';
import { tryWithKeys } from './late-key.ts';
import { buildsOn, failedAfterRefusal, hasStarted, isFault, linesOf, mostTelling, type Tried } from './outcome.ts';
import { nextGuesses, type Setback } from './rank.ts';
import { httpGuesses, type Room, roomFor } from './room.ts';
import { type Subject, Try } from './try.ts';

const MAX_GUESSES = 8;

/**
 * Probes a server as declared, and if that does not start it, with one guess after another. A try that stalls is left
 * running beside the next, since it may be only slow.
 */
export class Search {
  /** Whether the policy and the sandbox let anything be guessed. Known once the launch as declared has failed. */
  mayGuess = false;
  readonly #subject: Subject;
  readonly #running = new Set<Try>();
  readonly #tried: Tried[] = [];
  /** Those that were repeated without the stand-in. Only what they did counts. */
  readonly #repeated: Tried[] = [];
  readonly #launches = new Set<string>();
  readonly #complaints = new Set<string>();
  #queue: Guess[] = [];
  #guessesLeft = MAX_GUESSES;
  #room?: Room;

  constructor(subject: Subject) {
    this.#subject = subject;
  }

  /** Gives the try that is to be judged, and the others. */
  async run(): Promise<{ chosen: Tried; others: Tried[] }> {
    const { chosen, others } = await this.#search();
    const mayTry = hasStarted(chosen) && this.#allowsGuesses(chosen.result.exits[0]?.receipt);
    const keyed = mayTry && (await tryWithKeys(chosen, this.#subject));
    return keyed ? { chosen: keyed, others: [chosen, ...others] } : { chosen, others };
  }

  #allowsGuesses(receipt: SandboxRecord | undefined): boolean {
    const { context, runnable } = this.#subject;
    const isSealedOff = receipt?.verified === true && receipt.network === 'none';
    return context.launch.guess && allowsGuesses(runnable.permit) && isSealedOff;
  }

  async #search(): Promise<{ chosen: Tried; others: Tried[] }> {
    let found: Tried | undefined;
    try {
      this.#begin(AS_DECLARED);
      while (!found && this.#running.size > 0) found = await this.#step();
    } finally {
      for (const { probing } of this.#running) probing.giveUp();
      const ends = await Promise.allSettled(Array.from(this.#running, ({ ended }) => ended));
      this.#tried.push(...ends.flatMap((end) => (end.status === 'fulfilled' && end.value) || []));
    }
    this.#subject.context.signal?.throwIfAborted();
    // Guesses beside a start that was only slow must not make the report depend on the machine's load.
    if (found?.guess === AS_DECLARED)
      return { chosen: found, others: this.#repeated.filter(({ guess }) => guess === AS_DECLARED) };
    const all = this.#tried.toSorted((a, b) => Number(b.guess === AS_DECLARED) - Number(a.guess === AS_DECLARED));
    const chosen = found ?? mostTelling(all);
    if (!chosen) throw new Error('the launch as declared gave no result');
    return { chosen, others: [...all.filter((each) => each !== chosen), ...this.#repeated] };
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
      else this.#plan(each, stall, stall.ports);
    } else this.#running.delete(each);
    if (tried && failedAfterRefusal(tried)) {
      // A server that copes with having no network may take our refusal for a bad key, or trip over its body.
      this.#repeated.push(tried);
      this.#running.add(new Try(tried.guess, { ...tried.started, standIn: false }, this.#subject));
    } else if (tried) {
      this.#tried.push(tried);
      if (hasStarted(tried)) return this.#orEarlier(tried);
      if (tried.result.observation.failure?.kind !== 'timeout' && !tried.guess.serves) this.#planAfterEnd(each, tried);
    }
    const isBusy = () => [...this.#running].some((other) => !other.stall || other.probing.answered);
    while (!isBusy() && this.#queue.length > 0) this.#begin(this.#queue.shift() ?? AS_DECLARED);
    return undefined;
  }

  /** An earlier try assumes less, so it is preferred if it has answered meanwhile. */
  async #orEarlier(tried: Tried): Promise<Tried> {
    const late = await [...this.#running].find(({ probing }) => probing.answered)?.ended;
    const order = [...this.#launches];
    return late && hasStarted(late) && order.indexOf(keyOf(late.guess)) < order.indexOf(keyOf(tried.guess))
      ? late
      : tried;
  }

  #planAfterEnd(each: Try, tried: Tried): void {
    // Once the server has crashed, only more of the same is tried. Another way of starting it would hide the crash.
    if (isFault(tried)) this.#queue = this.#queue.filter((next) => next.isUsual && buildsOn(next, tried.guess));
    const lines = linesOf(tried);
    // Times and process ids differ from one launch to the next.
    const complaint = lines.join('\n').replace(/\d+/g, '');
    const isNew = !this.#complaints.has(complaint);
    this.#complaints.add(complaint);
    this.#plan(each, { kind: kindOf(tried, isNew), lines }, []);
  }

  #plan({ guess, probing }: Try, { kind, lines }: Omit<Setback, 'guess'>, ports: readonly number[]): void {
    const { context, runnable } = this.#subject;
    this.mayGuess = this.#allowsGuesses(probing.processes.first?.receipt);
    if (!this.#queue.some(({ serves }) => serves)) this.#queue.unshift(...httpGuesses(guess, ports, this.#subject));
    if (!this.mayGuess) return;
    this.#room ??= roomFor(this.#subject);
    this.#queue.unshift(...nextGuesses({ guess, kind, lines }, this.#room));
    const known = guess === AS_DECLARED && context.launch.firstGuesses?.get(runnable.permit.workload.name);
    if (known) this.#queue.unshift(guessFrom(known));
  }

  #begin(guess: Guess): void {
    const isGuess = guess !== AS_DECLARED && !guess.serves;
    if (this.#launches.has(keyOf(guess)) || (isGuess && this.#guessesLeft === 0)) return;
    this.#launches.add(keyOf(guess));
    const started = applyGuess(this.#subject.runnable, guess);
    if (!started) return;
    if (isGuess) {
      this.#guessesLeft--;
      const { name, target } = started.permit.workload;
      const message = `trying ${[guess.bin ?? [], Object.keys(guess.env), guess.args].flat().join(' ')}`;
      this.#subject.context.progress({ type: 'step', target, server: name, message });
    }
    this.#running.add(new Try(guess, started, this.#subject));
  }
}

function kindOf({ guess, diagnosis }: Tried, isNew: boolean): Setback['kind'] {
  if (diagnosis?.cause !== 'blocked') return 'broke';
  if (diagnosis.code === 'needs-network' && guess !== AS_DECLARED) return 'cut-off';
  return isNew ? 'asked' : 'unmoved';
}

const keyOf = (guess: Guess): string => JSON.stringify([flagsOf(guess).sort(), guess.serves]);
