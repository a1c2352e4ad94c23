import type { Behaviour, UpstreamRequest } from '@plugproof/core';
import { CAPS } from './types.ts';

type Connection = NonNullable<Behaviour['unread']>[number];

/** A request or a connection, as it happened. `what` is fit for a message. */
export interface UpstreamEvent {
  readonly what: string;
  readonly answer: UpstreamRequest['answer'];
}

/** What reached the stand-in from one sandbox, and how much of the caps that has used. */
export class RequestLog {
  /** Every request, in order, with its repeats. */
  readonly events: UpstreamEvent[] = [];
  readonly #requests = new Map<string, UpstreamRequest>();
  readonly #connections = new Map<string, Connection>();
  readonly #pending = new Set<Promise<unknown>>();
  readonly #left: Record<'connections' | 'requests' | 'totalBytes', number> = { ...CAPS };
  #truncated = false;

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
    const connection = { host, ...(port !== 80 && port !== 443 && { port }), phase };
    this.#connections.set(keyOf(connection), connection);
    return true;
  }

  add(request: UpstreamRequest, url: string): void {
    this.events.push({ what: `${request.method} ${url}`, answer: request.answer });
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

  /** Clients open spare connections, so one is unread only if its host got no request in that phase. */
  unread(): Connection[] {
    const read = new Set(Array.from(this.#requests.values(), keyOf));
    return [...this.#connections].flatMap(([key, connection]) => (read.has(key) ? [] : connection));
  }

  /** Call it once the connections have been ended. */
  async finish(): Promise<Pick<Required<Behaviour>, 'requests' | 'unread' | 'truncated'>> {
    await Promise.all(this.#pending);
    return { requests: [...this.#requests.values()], unread: this.unread(), truncated: this.#truncated };
  }

  #use(cap: 'connections' | 'requests' | 'totalBytes', amount: number): boolean {
    this.#left[cap] -= amount;
    if (this.#left[cap] < 0) this.cutShort();
    return this.#left[cap] >= 0;
  }
}

const keyOf = ({ host, port, phase }: Connection) => JSON.stringify([host, port, phase]);
