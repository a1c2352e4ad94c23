import type { Call } from './call.ts';

/** Each call under way takes a connection. */
const AT_ONCE = 128;
const WAITING_BYTES = 4 * 1024 * 1024;
/** About what a waiting call takes in memory besides its text. */
const CALL_BYTES = 4096;

const sizeOf = ({ message }: Call) => message.bytes.length + CALL_BYTES;

/** Starts calls in order, and no more than so many at once. */
export class Queue {
  private readonly waiting = new Set<Call>();
  private waitingBytes = 0;
  private running = 0;
  private onRoom: (() => void) | undefined;

  constructor(private readonly start: (call: Call) => void) {}

  add(call: Call): void {
    this.waiting.add(call);
    this.waitingBytes += sizeOf(call);
    void call.done.then(() => {
      if (!this.stopWaiting(call)) this.running--;
      this.advance();
    });
    this.advance();
  }

  /** Resolves when few enough are waiting. It is for one caller at a time. */
  async room(): Promise<void> {
    if (this.waitingBytes < WAITING_BYTES) return;
    await new Promise<void>((resolve) => {
      this.onRoom = resolve;
    });
  }

  private advance(): void {
    for (const call of this.waiting) {
      if (this.running >= AT_ONCE) break;
      this.stopWaiting(call);
      this.running++;
      if (!call.over) this.start(call);
    }
    if (this.waitingBytes >= WAITING_BYTES) return;
    this.onRoom?.();
    this.onRoom = undefined;
  }

  private stopWaiting(call: Call): boolean {
    const waited = this.waiting.delete(call);
    if (waited) this.waitingBytes -= sizeOf(call);
    return waited;
  }
}
