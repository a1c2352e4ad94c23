import type { Outcome } from './types.ts';

type LimitName = Outcome['limitsHit'][number];

/** The limits that a process ran into. */
export class LimitLog {
  readonly #hit = new Set<LimitName>();
  onExceeded = () => {};

  /** The kernel enforced the limit, so the process may go on. */
  reached(name: LimitName): void {
    this.#hit.add(name);
  }

  /** The kernel does not enforce this limit, so we have to end the process. */
  exceeded(name: LimitName): void {
    this.#hit.add(name);
    this.onExceeded();
  }

  /** A process can hit a limit and drop below it between two samples. Its error output then shows that. */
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
