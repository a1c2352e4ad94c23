import type { Server, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { LaunchAttempt } from '../backends/backend.ts';
import type { OutgoingConnection } from '../types.ts';

const MAX_SOCKETS = 512;
const FIRST_DATA_MS = 2000;
/** How long a handler may hold up a change of phase for one connection. */
const HANDLER_WAIT_MS = 1000;

/** A connection that the process made: a socket, or what stands for one in a container. */
export type InsideConnection = Duplex & { readonly bytesRead: number; resetAndDestroy(): unknown };

/** Node 20's first `fetch` never settles if its connection ends before it has sent anything, so a client gets a moment to. */
export function refuse(inside: InsideConnection): void {
  const reset = () => inside.destroyed || inside.resetAndDestroy();
  if (inside.bytesRead > 0) reset();
  else {
    inside.once('data', reset).resume();
    setTimeout(reset, FIRST_DATA_MS).unref();
  }
}

/** The sockets that we hold for one sandbox, which are capped and end with it. */
export class Connections {
  readonly #open = new Set<Duplex>();
  readonly #servers: Server[] = [];
  /** When each connection that the caller's handler is working on was handed to it. */
  readonly #handed = new Map<Socket, number>();
  readonly #attempt: LaunchAttempt;
  #ended = false;

  constructor(attempt: LaunchAttempt) {
    this.#attempt = attempt;
    attempt.cleanup.add(() => {
      this.#ended = true;
      for (const server of this.#servers) server.close();
      for (const socket of this.#open) socket.destroy();
    });
  }

  get isBusy(): boolean {
    return [...this.#handed.values()].some((since) => Date.now() - since < HANDLER_WAIT_MS);
  }

  track<T extends Duplex>(socket: T): T {
    this.#open.add(socket.on('close', () => this.#open.delete(socket)).on('error', () => {}));
    return this.#ended ? socket.destroy() : socket;
  }

  accept(server: Server, take: (socket: Socket) => void): void {
    this.#servers.push(server.on('error', () => {}));
    if (this.#ended) server.close();
    server.on('connection', (socket) => this.admit(socket, take));
  }

  admit<T extends Duplex>(socket: T, take: (socket: T) => void): void {
    if (this.#open.size < MAX_SOCKETS) take(this.track(socket));
    else socket.destroy();
  }

  async handToCaller(connection: Omit<OutgoingConnection, 'phase'>): Promise<void> {
    const { options, recorder } = this.#attempt;
    this.#handed.set(connection.socket, Date.now());
    try {
      await options.intercept?.onConnection({ ...connection, phase: () => recorder.phase });
    } catch {
      connection.socket.destroy();
    }
    this.#handed.delete(connection.socket);
  }
}
