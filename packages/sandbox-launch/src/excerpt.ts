import type { Outcome } from './types.ts';

const KEPT = 32 * 1024;

/** The two ends of a stream, in constant memory. */
export class StreamExcerpt {
  bytes = 0;
  #head = Buffer.alloc(0);
  #tail = Buffer.alloc(0);

  add(chunk: Buffer): void {
    this.bytes += chunk.length;
    const room = KEPT - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    const rest = chunk.subarray(room);
    if (rest.length >= KEPT) this.#tail = rest.subarray(-KEPT) as Buffer<ArrayBuffer>;
    else if (rest.length > 0) this.#tail = Buffer.concat([this.#tail, rest]).subarray(-KEPT);
  }

  read(): Outcome['stderr'] {
    const decoder = new TextDecoder();
    const whole = this.bytes <= 2 * KEPT;
    return { head: decoder.decode(this.#head, { stream: whole }), tail: decoder.decode(this.#tail), bytes: this.bytes };
  }
}
