import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { seconds } from '../run.ts';

/** Many servers close an idle connection after five seconds without saying so. A request sent just then is lost. */
const USUAL_IDLE_MS = 4000;
const LONGEST_IDLE_MS = 60_000;
/** TCP's own probes keep a quiet stream open through a NAT, and find out when the other end has vanished. */
const PROBE_AFTER_MS = 30_000;

interface Connection {
  readonly origin: string;
  idleMs: number;
  /** Set while it is idle. Calling it makes the connection busy. */
  claim?: () => void;
}

/** Keeps connections for further requests. Node's own agent needs real sockets, and a sandbox gives any stream. */
export class ConnectionPool {
  private readonly connections = new Map<Duplex, Connection>();
  private closed = false;

  constructor(private readonly connectMs: number) {}

  /** An idle connection to the origin, or else a new one that is ready to be written to. */
  async take(origin: string, connect: () => Promise<Duplex>, signal: AbortSignal): Promise<Duplex> {
    signal.throwIfAborted();
    for (const [socket, connection] of this.connections) {
      if (!connection.claim || connection.origin !== origin || !socket.writable) continue;
      connection.claim();
      return socket;
    }
    return this.open(origin, connect, signal);
  }

  /** A server may say how long it keeps an idle connection. Ours ends a second sooner. */
  noteIdleLimit(socket: Duplex, { headers }: IncomingMessage): void {
    const limit = /\btimeout=(\d+)/.exec(String(headers['keep-alive']))?.[1];
    const connection = this.connections.get(socket);
    if (limit && connection) connection.idleMs = Math.min(Math.max(Number(limit) - 1, 0) * 1000, LONGEST_IDLE_MS);
  }

  /** For when one connection turned out to be dead, since the others probably are too. */
  dropIdle(): void {
    for (const [socket, { claim }] of this.connections) if (claim) socket.destroy();
  }

  close(): void {
    this.closed = true;
    for (const socket of this.connections.keys()) socket.destroy();
  }

  private async open(origin: string, connect: () => Promise<Duplex>, signal: AbortSignal): Promise<Duplex> {
    const giveUp = new AbortController();
    const abort = () => giveUp.abort(signal.reason);
    const late = () => giveUp.abort(new Error(`no connection within ${seconds(this.connectMs)}`));
    const timer = setTimeout(late, this.connectMs);
    signal.addEventListener('abort', abort);
    const opening = connect().then((socket) => this.adopt(origin, socket, giveUp.signal));
    try {
      // Neither a look-up nor a sandbox's `dial` can be interrupted, so they are left to finish by themselves.
      return await Promise.race([
        opening,
        once(giveUp.signal, 'abort').then(() => Promise.reject(giveUp.signal.reason)),
      ]);
    } catch (error) {
      throw giveUp.signal.aborted ? giveUp.signal.reason : error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }

  private async adopt(origin: string, socket: Duplex, signal: AbortSignal): Promise<Duplex> {
    const connection: Connection = { origin, idleMs: USUAL_IDLE_MS };
    this.connections.set(socket, connection);
    socket.on('error', () => {});
    // Node's HTTP client emits `free` when a response has been read and its connection may be used again.
    socket.on('free', () => this.park(socket, connection));
    socket.once('close', () => {
      connection.claim?.();
      this.connections.delete(socket);
    });
    try {
      if (this.closed || signal.aborted) throw new Error('the connection is no longer needed');
      if (!(socket instanceof Socket)) return socket;
      if ('encrypted' in socket) await once(socket, 'secureConnect', { signal });
      else if (socket.connecting) await once(socket, 'connect', { signal });
      return socket.setNoDelay(true).setKeepAlive(true, PROBE_AFTER_MS);
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }

  private park(socket: Duplex, connection: Connection): void {
    const drop = () => void socket.destroy();
    if (!socket.readable || !socket.writable) {
      drop();
      return;
    }
    const timer = setTimeout(drop, connection.idleMs);
    // Bytes that come now answer nothing, and would be taken for the next response.
    socket.on('data', drop).on('end', drop).resume();
    connection.claim = () => {
      connection.claim = undefined;
      clearTimeout(timer);
      socket.off('data', drop).off('end', drop);
    };
  }
}
