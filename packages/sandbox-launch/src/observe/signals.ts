import type { Behaviour } from '../types.ts';

type Signal = Omit<NonNullable<Behaviour['signals']>[number], 'phase'>;

/**
 * Tells a signal to a stranger from one to the command's own processes. Inside its process namespace it has started all
 * but number 1, and numbers are given out in order, so a higher one than any so far was meant for the machine outside.
 */
export class SignalJudge {
  #highest: number;

  /** `main` is the command's number inside. */
  constructor(main: number) {
    this.#highest = main;
  }

  started(pid: number): void {
    if (pid > this.#highest) this.#highest = pid;
  }

  /** Takes strace's text of a `kill`. Signal 0, which only asks whether a process is there, has no name in it. */
  toStranger(call: string, error: string | undefined): Signal | undefined {
    const [, digits, signal] = /^kill\((-?\d+), (SIG\w+)/.exec(call) ?? [];
    if (!signal) return undefined;
    const pid = Number(digits);
    if (pid === -1) return { target: 'all', signal };
    return pid === 1 || (error === 'ESRCH' && Math.abs(pid) > this.#highest) ? { target: 'other', signal } : undefined;
  }
}
