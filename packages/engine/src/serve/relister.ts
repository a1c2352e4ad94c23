import type { Writable } from 'node:stream';
import { isObject, type JsonObject, LIMITS, valueAt } from '@plugproof/core';
import { CODES, META } from '@plugproof/runtime-probe/internal';
import { writeLine } from './lines.ts';
import type { ListMethod, Refusal, Vetter } from './vetter.ts';

const STATELESS_KEYS: readonly string[] = [META.version, META.capabilities, META.clientInfo];
/** It covers a slow start too, since a call may be a host's first request. */
const WAIT_MS = 60_000;
/** For a list that changes while it is being read. */
const MAX_ROUNDS = 3;

/** Why the call may not be made, if it may not; or the error that kept us from finding out. */
export type Relisted = { readonly refusal?: Refusal } | { readonly error: unknown };

/** A host may call what it listed long ago, or in another session. This reads the definition again, for one call at a time. */
export class Relister {
  readonly #prefix = `plugproof-${Math.random().toString(36).slice(2)}-`;
  #count = 0;
  #open?: { readonly id: string; readonly call: JsonObject; settle(reply: JsonObject): void };

  constructor(
    private readonly server: Writable,
    private readonly vetter: Vetter,
  ) {}

  async read(list: ListMethod, call: JsonObject): Promise<Relisted> {
    const judge = () => this.vetter.judge(list, valueAt(call, '/params/name'));
    let verdict = judge();
    for (let round = 0; round < MAX_ROUNDS && judge() === 'unlisted'; round++) {
      const { changes } = this.vetter;
      let cursor: unknown;
      for (let page = 0; page < LIMITS.pages && judge() === 'unlisted'; page++) {
        // The page is vetted as it arrives, so that word of a change that follows it is not undone by it.
        const { result, error } = await this.#ask(list, cursor, call, (page) => {
          this.vetter.vet(list, page);
          verdict = judge();
        });
        if (!isObject(result)) return { error: error ?? { code: CODES.internal, message: `${list} got no answer` } };
        cursor = result.nextCursor;
        if (typeof cursor !== 'string') break;
      }
      if (this.vetter.changes === changes) break;
    }
    const latest = judge() === 'unlisted' ? verdict : judge();
    // A locked name that the server does not list is the server's to refuse.
    return { refusal: latest === 'unlisted' ? undefined : latest };
  }

  /** Whether this reply is to one of our requests. */
  take(reply: JsonObject): boolean {
    if (reply.id === this.#open?.id) this.#open?.settle(reply);
    return typeof reply.id === 'string' && reply.id.startsWith(this.#prefix);
  }

  /** Stops waiting on behalf of this call. */
  abandon(call: JsonObject): void {
    if (this.#open?.call === call) this.#open.settle({});
  }

  #ask(method: string, cursor: unknown, call: JsonObject, onPage: (page: JsonObject) => void): Promise<JsonObject> {
    const id = `${this.#prefix}${this.#count++}`;
    const meta = Object.entries(valueAt(call, '/params/_meta') ?? {}).filter(([key]) => STATELESS_KEYS.includes(key));
    const params = { cursor, _meta: meta.length > 0 ? Object.fromEntries(meta) : undefined };
    writeLine(this.server, JSON.stringify({ jsonrpc: '2.0', id, method, params }));
    return new Promise((resolve) => {
      const settle = (reply: JsonObject) => {
        clearTimeout(timer);
        this.#open = undefined;
        if (isObject(reply.result)) onPage(reply.result);
        resolve(reply);
      };
      const timer = setTimeout(settle, WAIT_MS, {}).unref();
      this.#open = { id, call, settle };
    });
  }
}
