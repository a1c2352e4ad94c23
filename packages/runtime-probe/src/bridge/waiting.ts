import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_TIMER_MS } from '../run.ts';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
const SHORTEST_PAUSE_MS = 10;
/** A connection that lasted this long was a success, whatever came on it. */
const STEADY_MS = 10_000;

/** The promise's value, or undefined after `ms`. */
export async function within<T>(promise: Promise<T>, ms: number): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    // Input that arrived while this process was stalled is read before the time counts as up.
    timer = setTimeout(() => setImmediate(resolve, undefined), ms);
  });
  try {
    return await Promise.race([promise, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** The pauses between attempts to connect again. They double while the attempts lead to nothing. */
export class Backoff {
  private attempts = 0;
  private triedAt = 0;

  reset(): void {
    this.attempts = 0;
  }

  /** `askedMs` is the server's `retry` field, which a client must respect. Rejects on abort. */
  async pause(signal: AbortSignal, askedMs?: number): Promise<void> {
    if (performance.now() - this.triedAt > STEADY_MS) this.reset();
    const firstMs = Math.max(askedMs ?? FIRST_PAUSE_MS, SHORTEST_PAUSE_MS);
    const ms = Math.max(Math.min(firstMs * 2 ** this.attempts++, LONGEST_PAUSE_MS), firstMs);
    await sleep(Math.min(ms, MAX_TIMER_MS), undefined, { signal });
    this.triedAt = performance.now();
  }
}
