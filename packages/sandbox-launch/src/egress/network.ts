import type { Socket as UdpSocket } from 'node:dgram';
import type { Duplex } from 'node:stream';
import { type LaunchAttempt, onEitherLoopback } from '../backends/backend.ts';
import { orUndefined } from '../errors.ts';
import type { UserIdentity } from '../linux/identity.ts';
import { track } from '../linux/proc.ts';
import { SocketMaker } from '../linux/socket-maker.ts';
import { answerTo, questionOf } from '../observe/dns.ts';
import type { Listener } from '../observe/listeners.ts';
import type { Command } from '../types.ts';
import { AddressBook, isOwnName } from './address-book.ts';
import { Connections, type InsideConnection } from './connections.ts';
import { PUBLIC_PREFIX, routePublicPrefix } from './public-route.ts';
import { watchRefusals } from './refusals.ts';
import { dialler, relay } from './relay.ts';

/** Each takes a file descriptor. Names past this still resolve, and their connections are refused. */
const MAX_LISTENERS = 512;
const HOST_NAME = /^[\w-][\w.-]{0,252}$/;

/** What a sandbox with nothing but loopback has for a network: names, and sockets of ours that listen inside it. */
export class SandboxNetwork {
  readonly book: AddressBook;
  /** Whether names that are not allowed lead to the caller's handler. */
  intercepting = false;
  /** Whether 127.0.0.1:53 inside is ours. */
  servesDns = false;
  readonly #attempt: LaunchAttempt;
  readonly #connections: Connections;
  /** By name: resolves once its listeners are up. */
  readonly #intercepted = new Map<string, Promise<unknown>>();
  /** Our listeners for those names, as `ADDRESS PORT`. */
  readonly #listeners = new Set<string>();
  #opening = 0;
  #maker: SocketMaker | undefined;
  #addRoute = async () => false;
  #routed: Promise<boolean> | undefined;

  constructor(command: Required<Command>, attempt: LaunchAttempt) {
    this.book = new AddressBook(attempt.allowed, command);
    this.#attempt = attempt;
    this.#connections = new Connections(attempt);
  }

  /** Whether the process may be asleep only because it waits for us. */
  get isBusy(): boolean {
    return this.#opening > 0 || this.#connections.isBusy || this.#maker?.isWaking === true;
  }

  /** `owner` is a process in the user namespace that owns the network. */
  async open(owner: number, identity: UserIdentity): Promise<void> {
    const { options, cleanup } = this.#attempt;
    await Promise.all([
      this.#openSockets(owner, identity),
      options.onBlocked &&
        watchRefusals(track(owner), identity, cleanup, (address, port) => this.refused(address, port)),
    ]);
  }

  /** Relays a connection that a container has accepted for the endpoint at this place in the book. */
  relayFrom(place: number, connection: InsideConnection): void {
    const endpoint = this.book.endpoints[place];
    if (!endpoint) connection.destroy();
    else
      this.#connections.admit(connection, () => relay(connection, dialler(endpoint, this.#connections, this.#attempt)));
  }

  /** Tells of a connection that found nothing listening. */
  refused(address: string, port: number): void {
    this.#attempt.tellBlocked(this.book.nameAt(address) ?? address, port);
  }

  /** Answers a DNS query. Those come from the resolvers that do not ask through glibc: Go's, musl's and c-ares. */
  async answer(query: Buffer): Promise<Buffer | undefined> {
    const question = questionOf(query);
    if (!question) return undefined;
    return answerTo(query, question, question.name.endsWith('.arpa') ? undefined : await this.lookUp(question.name));
  }

  async #openSockets(owner: number, identity: UserIdentity): Promise<void> {
    const { allowed, options } = this.#attempt;
    const { intercept, inbound } = options;
    const wantsDns = intercept ?? options.onBlocked;
    const required = allowed.length > 0 || inbound;
    if (!required && !wantsDns) return;
    const make = () => new SocketMaker(owner, identity, this.#attempt, wantsDns && ((dns) => this.#serveDns(dns)));
    // With no way into its network the sandbox is as closed as ever, so interception alone fails no launch.
    const maker = required ? make() : orUndefined(make);
    if (!maker) return;
    this.#maker = maker;
    const tracked = track(owner);
    this.#addRoute = () => routePublicPrefix(tracked, identity, this.#attempt);
    this.servesDns = await maker.hasDnsPort;
    this.intercepting = intercept !== undefined && this.servesDns;
    for (const endpoint of this.book.endpoints) {
      const { host, address, port } = endpoint;
      this.#connections.accept(await maker.listen(address, port), (socket) => {
        const dial = dialler(endpoint, this.#connections, this.#attempt);
        if (this.intercepting && intercept?.takesAllowed) this.#connections.handToCaller({ host, port, socket, dial });
        else relay(socket, dial);
      });
    }
    for (const { host, port } of (this.intercepting && intercept?.endpoints) || [])
      await this.#listenFor(host, isOwnName(host) ? '127.0.0.1' : host, [port]);
    if (!inbound && !this.intercepting) maker.release();
  }

  /** Records a look-up, and gives the name's address once a connection to that would be taken. */
  async lookUp(name: string): Promise<string | undefined> {
    const { options, recorder, tellBlocked } = this.#attempt;
    if (isOwnName(name)) return this.book.addressOf(name);
    const allowed = this.book.allows(name);
    recorder.lookedUp(name, allowed);
    if (!allowed) tellBlocked(name);
    // An answer makes the client connect and so reveal the port, but only a tracer or a listener would see that.
    const intercepted = !allowed && this.intercepting && HOST_NAME.test(name);
    if (!allowed && !intercepted && recorder.channels.programs !== 'observed') return undefined;
    const address = this.book.addressOf(name, intercepted ? await this.#publicPrefix() : undefined);
    if (address && intercepted) {
      // A listener on any other port could take it from the process's own server, and would leave a database's client
      // waiting where a refusal tells what is missing.
      const ports = () => [...this.book.webPortsOf(name), ...(options.intercept?.ports ?? [])];
      if (!this.#intercepted.has(name)) this.#intercepted.set(name, this.#listenFor(name, address, ports()));
      await this.#intercepted.get(name);
    }
    return address;
  }

  isOurs({ address, port, protocol }: Listener): boolean {
    if (protocol === 'udp') return this.servesDns && address === '127.0.0.1' && port === 53;
    return this.book.isEndpoint(address, port) || this.#listeners.has(`${address} ${port}`);
  }

  /** Reaches a port that the process listens on. */
  connect(port: number): Promise<Duplex> {
    return onEitherLoopback(async (address) => this.#maker?.connect(address, port) ?? Promise.reject());
  }

  /** A server that refuses private addresses would never send its request to a loopback one. */
  async #publicPrefix(): Promise<string | undefined> {
    this.#opening++;
    this.#routed ??= this.#addRoute();
    const routed = await this.#routed;
    this.#opening--;
    return routed ? PUBLIC_PREFIX : undefined;
  }

  /** A port that is taken already, by the process or by an allowed endpoint, is left to that. */
  async #listenFor(host: string, address: string, ports: readonly number[]): Promise<void> {
    const { recorder } = this.#attempt;
    const listen = async (port: number) => {
      if (!this.#maker || this.#listeners.size >= MAX_LISTENERS) return;
      this.#listeners.add(`${address} ${port}`);
      this.#connections.accept(await this.#maker.listen(address, port, true), (socket) => {
        recorder.network.blocked(this.book.nameAt(address) ?? address, port);
        this.#attempt.tellBlocked(host, port);
        this.#connections.handToCaller({ host, port, socket });
      });
    };
    this.#opening++;
    await Promise.allSettled([...new Set(ports)].map(listen));
    this.#opening--;
  }

  #serveDns(socket: UdpSocket): void {
    socket.on('message', async (query, { address, port }) => {
      const answer = await this.answer(query);
      // The sandbox may have ended meanwhile.
      if (answer) orUndefined(() => socket.send(answer, port, address));
    });
  }
}
