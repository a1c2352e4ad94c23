import type { Behaviour } from '../types.ts';
import { EventList } from './list.ts';
import type { Listener } from './listeners.ts';

type Entry = Behaviour['network'][number] & { allowed: boolean };
type SocketEvent = NonNullable<Behaviour['sockets']>[number];
type ListenEvent = NonNullable<Behaviour['listening']>[number];

/** The range from which a new network namespace takes a port when none is asked for. */
const isEphemeral = (port: number) => port >= 32768 && port <= 60999;

/** Where the C library looks for names, users and the system log, whatever the program. */
const LIBC_SOCKET =
  /^(\/var)?\/run\/(nscd\/socket|systemd\/(userdb|resolve|journal)\/[^/]+)$|^\/dev\/log$|^\/var\/lib\/sss\/pipes\/nss$/;

export class NetworkLog {
  readonly #events = new EventList<Entry>();
  readonly #sockets = new EventList<SocketEvent>();
  readonly #listening = new EventList<ListenEvent>();
  readonly #seenListening = new Set<string>();
  /** Each port that the process bound, and whether the system chose it. */
  readonly #ownPorts = new Map<number, boolean>();
  readonly #phase: () => string;

  constructor(phase: () => string) {
    this.#phase = phase;
  }

  get truncated(): boolean {
    return this.#events.truncated || this.#sockets.truncated || this.#listening.truncated;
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

  /** The first word on a port holds: a program may ask the system for a free one, and then bind that by number. */
  boundPort(port: number, chosenBySystem: boolean): void {
    if (!this.#ownPorts.has(port)) this.#ownPorts.set(port, chosenBySystem);
  }

  listens({ address, port, protocol }: Listener): void {
    const chosenBySystem = this.#ownPorts.get(port) ?? isEphemeral(port);
    // Every UDP client has such a port for its answers.
    if (chosenBySystem && protocol === 'udp') return;
    const listener = { address, ...(!chosenBySystem && { port }), protocol };
    const key = JSON.stringify(listener);
    if (this.#seenListening.has(key) || this.#listening.truncated) return;
    this.#seenListening.add(key);
    this.#listening.add({ ...listener, phase: this.#phase() });
  }

  listening(): ListenEvent[] {
    return this.#listening.all();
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
