import { Interruption, type Run } from '../run.ts';
import type { HttpResponse } from './guard.ts';

/** So many pauses in a row, with no request let through between them, and the limit is taken to last. */
const MAX_PAUSES = 4;
const SHORTEST_PAUSE_MS = 250;

/** Waits as a server's rate limit asks. All requests pause together, and for no longer in all than the time-out. */
export class Throttle {
  private leftMs: number;
  private pauses = 0;

  constructor(private readonly run: Run) {
    this.leftMs = run.timeoutMs;
  }

  /** Resolves when a request may be sent. */
  async ready(): Promise<void> {
    if (this.run.paused) await this.run.sleep(0);
  }

  /** Whether the request is to be sent again. Throws an Interruption when the limit cannot be waited out. */
  wantsRetry({ status, stream }: HttpResponse): boolean {
    const askedMs = retryAfterMs(stream.headers['retry-after']);
    if (status !== 429 && !(status === 503 && askedMs !== undefined)) {
      this.pauses = 0;
      return false;
    }
    if (!this.run.paused && !this.pause(askedMs ?? 1000 * 2 ** this.pauses)) {
      if (status === 503) return false;
      stream.destroy();
      const wait = askedMs ? `, and asks for a wait of ${Math.ceil(askedMs / 1000)} s` : '';
      throw new Interruption('rate-limited', `the server keeps answering HTTP 429 (too many requests)${wait}`);
    }
    stream.destroy();
    return true;
  }

  private pause(askedMs: number): boolean {
    const ms = Math.max(askedMs, SHORTEST_PAUSE_MS);
    if (this.pauses >= MAX_PAUSES || ms > this.leftMs) return false;
    this.pauses++;
    this.leftMs -= ms;
    this.run.pause(ms);
    return true;
  }
}

/** The header holds seconds or a date (RFC 9110, 10.2.3). */
function retryAfterMs(header = ''): number | undefined {
  const ms = /^\d+(?:\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}
