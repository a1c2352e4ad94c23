import { Duplex, type Readable, type Writable } from 'node:stream';
import type { InsideConnection } from '../egress/connections.ts';
import { Frame, HEADER, WINDOW } from './relay-program.ts';

type Send = (kind: number, body?: Buffer) => void;

/** Node reads a socket 64 KiB at a time, so a longer frame is not from our program. */
const MAX_BODY = 1024 * 1024;

/** Our end of one connection that the relay container has accepted. */
class RelayedConnection extends Duplex implements InsideConnection {
  bytesRead = 0;
  readonly #send: Send;
  /** Frames that we have sent and the relay has not passed on, and the same the other way. */
  #untaken = 0;
  #owed = 0;
  #resumeWriting: (() => void) | undefined;

  constructor(send: Send) {
    super();
    this.#send = send;
  }

  receive(kind: number, body: Buffer): void {
    if (kind === Frame.end) this.push(null);
    else if (kind === Frame.reset) this.destroy(new Error('The connection was reset'));
    else if (kind === Frame.taken) {
      this.#untaken--;
      const resume = this.#resumeWriting;
      this.#resumeWriting = undefined;
      resume?.();
    } else if (kind === Frame.data) {
      this.bytesRead += body.length;
      if (++this.#owed > WINDOW) this.destroy(new Error('The relay sent more than it may'));
      else if (this.push(body)) this._read();
    }
  }

  resetAndDestroy(): this {
    return this.destroy();
  }

  override _read(): void {
    for (; this.#owed > 0; this.#owed--) this.#send(Frame.taken);
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.#send(Frame.data, chunk);
    if (++this.#untaken < WINDOW) done();
    else this.#resumeWriting = done;
  }

  override _final(done: () => void): void {
    this.#send(Frame.end);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    // After an orderly end the relay may still be writing the last frames.
    if (!this.readableEnded || !this.writableFinished) this.#send(Frame.reset);
    done(error);
  }
}

export interface RelayEvents {
  ready(): void;
  /** `place` is the endpoint's, in the list that the relay was given. */
  connection(place: number, connection: InsideConnection): void;
  query(packet: Buffer): Promise<Buffer | undefined>;
  refusal(line: string): void;
}

/** Speaks with the relay container over its standard streams, which reach it wherever the engine runs. */
export function linkToRelay(input: Writable, output: Readable, events: RelayEvents): void {
  const open = new Map<number, RelayedConnection>();
  const send = (kind: number, id: number, body: Buffer = Buffer.alloc(0)) => {
    const header = Buffer.alloc(HEADER, kind);
    header.writeUInt32BE(id, 1);
    header.writeUInt32BE(body.length, 5);
    if (input.writable) input.write(Buffer.concat([header, body]));
  };
  const receive = (kind: number, id: number, body: Buffer) => {
    if (kind === Frame.ready) events.ready();
    else if (kind === Frame.refusal) events.refusal(body.toString('latin1'));
    else if (kind === Frame.dns) events.query(body).then((answer) => answer && send(Frame.dns, id, answer));
    else if (kind !== Frame.open) open.get(id)?.receive(kind, body);
    else {
      const connection = new RelayedConnection((...frame) => send(frame[0], id, frame[1]));
      open.set(
        id,
        connection.on('close', () => open.delete(id)),
      );
      events.connection(Number(body.toString('latin1')), connection);
    }
  };

  let pending = Buffer.alloc(0);
  output.on('data', (chunk: Buffer) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= HEADER) {
      const length = pending.readUInt32BE(5);
      if (length > MAX_BODY) return void output.destroy();
      if (pending.length < HEADER + length) return;
      receive(pending.readUInt8(0), pending.readUInt32BE(1), pending.subarray(HEADER, HEADER + length));
      pending = pending.subarray(HEADER + length);
    }
  });
}
