import type { Outcome } from './types.ts';

type LimitName = Outcome['limitsHit'][number];

/** The limits that a process ran into. */
export class LimitLog {
  readonly #hit = new Set<LimitName>();
  onExceeded = () => {};

  /** The kernel held the line, so the process may go on. */
  reached(name: LimitName): void {
    this.#hit.add(name);
  }

  /** Nothing but us holds this line, so the process has to end. */
  exceeded(name: LimitName): void {
    this.#hit.add(name);
    this.onExceeded();
  }

  /** A process can reach a limit and be gone from it between two samples. Its own error then names the refusal. */
  readErrors(stderr: string): void {
    if (/\bENOSPC: no space|No space left on device/.test(stderr)) this.reached('scratch');
    if (/spawn\S* .{0,200}EAGAIN|(Cannot|can't) fork|fork: (retry: )?Resource temporarily/.test(stderr)) {
      this.reached('processes');
    }
  }

  list(): LimitName[] {
    return [...this.#hit].sort();
  }
}
