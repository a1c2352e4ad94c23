import type { Behaviour } from '../types.ts';
import { EventList } from './list.ts';

type Entry = Behaviour['network'][number] & { allowed: boolean };
type SocketEvent = NonNullable<Behaviour['sockets']>[number];

/** Where the C library looks for names, users and the system log, whatever the program. */
const LIBC_SOCKET =
  /^(\/var)?\/run\/(nscd\/socket|systemd\/(userdb|resolve|journal)\/[^/]+)$|^\/dev\/log$|^\/var\/lib\/sss\/pipes\/nss$/;

export class NetworkLog {
  readonly #events = new EventList<Entry>();
  readonly #sockets = new EventList<SocketEvent>();
  readonly #ownPorts = new Set<number>();
  readonly #phase: () => string;

  constructor(phase: () => string) {
    this.#phase = phase;
  }

  get truncated(): boolean {
    return this.#events.truncated || this.#sockets.truncated;
  }

  lookedUp(host: string, allowed: boolean): void {
    this.#events.add({ host, allowed, phase: this.#phase() });
  }

  blocked(host: string, port: number): void {
    this.#events.add({ host, port, allowed: false, phase: this.#phase() });
  }

  /** A connection to an allowed endpoint, listed at once. Call the result when its address has been judged. */
  attempt(host: string, port: number): (allowed: boolean) => void {
    const entry = this.#events.add({ host, port, allowed: true, phase: this.#phase() });
    return (allowed) => {
      entry.allowed &&= allowed;
    };
  }

  listensOn(port: number): void {
    this.#ownPorts.add(port);
  }

  usedSocket(path: string, action: SocketEvent['action']): void {
    if (!LIBC_SOCKET.test(path)) this.#sockets.add({ path, action, phase: this.#phase() });
  }

  /** Leaves out connections to the process's own sockets. */
  sockets(): SocketEvent[] {
    const events = this.#sockets.all();
    const own = new Set(events.filter(({ action }) => action === 'bind').map(({ path }) => path));
    return events.filter(({ path, action }) => action === 'bind' || !own.has(path));
  }

  /** Leaves out talk with the process's own listeners, and each look-up that a connection says more about. */
  list(): Behaviour['network'] {
    const events = this.#events.all();
    const connected = new Set(events.filter(({ port }) => port).map(({ host }) => host));
    const isLoopback = (host: string) => /^(127\.[\d.]+|0\.0\.0\.0|::1?)$/.test(host);
    return events.filter(({ host, port, allowed }) =>
      port ? allowed || !(isLoopback(host) && this.#ownPorts.has(port)) : !connected.has(host),
    );
  }
}
