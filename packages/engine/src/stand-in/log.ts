import type { Behaviour, UpstreamRequest } from '@plugproof/core';
import { isTelemetry, listedPort } from '@plugproof/core/internal';
import type { UpstreamEvent } from '@plugproof/runner';
import { CAPS } from './types.ts';

type Connection = NonNullable<Behaviour['unread']>[number];

/** The requests and the unread connections of a record, as a request's steps are judged by them. */
export function eventsOf({ requests = [], unread = [] }: Pick<Behaviour, 'requests' | 'unread'>): UpstreamEvent[] {
  return [
    ...requests.map((each) => ({
      what: `${each.method} ${endpointOf(each)}${each.path}`,
      answer: each.answer,
      telemetry: isTelemetry(each),
    })),
    ...unread.map((each) => ({ what: `a connection to ${endpointOf(each)}`, answer: 'refused' as const })),
  ];
}

/** What reached the stand-in from one sandbox, and how much of the caps that has used. */
export class RequestLog {
  readonly #requests = new Map<string, UpstreamRequest>();
  readonly #connections = new Map<string, Connection>();
  readonly #relayed = new Set<string>();
  readonly #pending = new Set<Promise<unknown>>();
  readonly #left: Record<'connections' | 'requests' | 'totalBytes', number> = { ...CAPS };
  #recent = { requests: [] as UpstreamRequest[], connections: [] as Connection[] };
  #truncated = false;

  get hasRefused(): boolean {
    return [...this.#requests.values()].some(({ answer }) => answer === 'refused');
  }

  cutShort(): void {
    this.#truncated = true;
  }

  /** Whether there is room to read so many more bytes. What finds no room is not searched, so the record is cut short. */
  readonly take = (bytes: number): boolean => this.#use('totalBytes', bytes);

  admitsRequest(): boolean {
    return this.#use('requests', 1);
  }

  admitsConnection(host: string, port: number, phase: string): boolean {
    if (!this.#use('connections', 1)) return false;
    const connection = listed(host, port, phase);
    this.#connections.set(keyOf(connection), connection);
    this.#recent.connections.push(connection);
    return true;
  }

  add(request: UpstreamRequest): void {
    this.#recent.requests.push(request);
    const key = JSON.stringify(request);
    if (this.#requests.size < CAPS.listed) this.#requests.set(key, request);
    else if (!this.#requests.has(key)) this.cutShort();
  }

  /** Makes `finish` wait for work that is under way. If that fails, something is missing from the record. */
  waitFor<T>(work: Promise<T>): Promise<T> {
    const settled = work.catch(() => this.cutShort()).finally(() => this.#pending.delete(settled));
    this.#pending.add(settled);
    return work;
  }

  /** A connection to an allowed host that is passed on as it is needs no request. */
  relayed(host: string, port: number): void {
    this.#relayed.add(endpointOf(listed(host, port, '')));
  }

  /** What has come since this was last called. */
  sinceLast(): UpstreamEvent[] {
    const { requests, connections } = this.#recent;
    this.#recent = { requests: [], connections: [] };
    return eventsOf({ requests, unread: this.#unreadAmong(connections) });
  }

  /** Call it once the connections have been ended. */
  async finish(): Promise<Pick<Required<Behaviour>, 'requests' | 'unread' | 'truncated'>> {
    await Promise.all(this.#pending);
    return {
      requests: [...this.#requests.values()],
      unread: this.#unreadAmong([...this.#connections.values()]),
      truncated: this.#truncated,
    };
  }

  /** Clients open spare connections, so one is unread only if its host got no request in that phase. */
  #unreadAmong(connections: readonly Connection[]): Connection[] {
    const read = new Set(Array.from(this.#requests.values(), keyOf));
    return connections.filter((each) => !read.has(keyOf(each)) && !this.#relayed.has(endpointOf(each)));
  }

  #use(cap: 'connections' | 'requests' | 'totalBytes', amount: number): boolean {
    this.#left[cap] -= amount;
    if (this.#left[cap] < 0) this.cutShort();
    return this.#left[cap] >= 0;
  }
}

const keyOf = ({ host, port, phase }: Connection) => JSON.stringify([host, port, phase]);
const endpointOf = ({ host, port }: Connection) => (port ? `${host}:${port}` : host);
const listed = (host: string, port: number, phase: string): Connection => ({
  host,
  ...listedPort(port),
  phase,
});
