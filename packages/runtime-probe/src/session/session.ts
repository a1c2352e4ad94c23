import type { JsonObject } from '@plugproof/core';
import type { Ledger } from '../ledger.ts';
import { META, MODERN, modernMeta } from '../revisions.ts';
import { Interruption, type Run, rateLimit, seconds } from '../run.ts';
import type { Observation } from '../types.ts';
import { objectOf, stringOf } from '../values.ts';
import type { Peer, RequestOptions } from '../wire/peer.ts';
import type { Reply } from '../wire/transport.ts';
import { watchReply } from './stateless-reply.ts';

export const FEATURES = ['tools', 'prompts', 'resources'] as const;

const DEAF_MS = 5000;

/** A connection after its handshake. */
export class Session {
  readonly ledger: Ledger;
  readonly run: Run;
  readonly modern: boolean;
  /** A request that the server is known to answer. */
  fenceMethod: string;
  /** A call was given up on, and may still be running. */
  busy = false;
  /** Such a call holds the server's only thread. */
  stuck = false;
  private slowestFenceMs = 0;

  constructor(
    readonly peer: Peer,
    /** As the server named it. */
    readonly version: string,
    /** The revision that it is judged by. */
    readonly revision: string,
    /** The result of `initialize` or `server/discover`. */
    readonly greeting: JsonObject,
  ) {
    this.ledger = peer.ledger;
    this.run = peer.run;
    this.modern = revision === MODERN;
    this.ledger.revision = revision;
    const feature = FEATURES.find((name) => this.declares(name));
    this.fenceMethod = this.modern ? 'server/discover' : feature ? `${feature}/list` : 'ping';
  }

  get serverInfo(): NonNullable<Observation['serverInfo']> {
    const { _meta, serverInfo } = this.greeting;
    const { name, version } = objectOf(objectOf(_meta)[META.serverInfo] || serverInfo);
    return { name: stringOf(name), version: stringOf(version) };
  }

  capability(name: string): unknown {
    return objectOf(this.greeting.capabilities)[name];
  }

  declares(name: string): boolean {
    return Boolean(this.capability(name));
  }

  async request(method: string, params?: JsonObject, options?: RequestOptions): Promise<Reply> {
    const sent = this.modern ? { ...params, _meta: { ...modernMeta(), ...objectOf(params?._meta) } } : params;
    const reply = await this.peer.request(method, sent, options);
    if (this.modern) watchReply(this.peer, method, reply);
    return reply;
  }

  /** A request without whose answer the session cannot go on. */
  async demand(method: string, params?: JsonObject, timeoutMs?: number): Promise<Exclude<Reply, { kind: 'silent' }>> {
    const reply = await this.request(method, params, { timeoutMs });
    if (reply.kind !== 'silent') return reply;
    throw silence(this.peer, method, timeoutMs);
  }

  /** Returns once the server has read all that was sent before. */
  async fence(): Promise<void> {
    // A server that stops reading at invalid input has answered promptly until then, and the fault fails no gate.
    const brief = this.peer.stage === 'invalid' && !this.busy;
    const started = this.run.now();
    const waitMs = Math.max(this.run.allowing(DEAF_MS), Math.min(this.slowestFenceMs * 10, this.run.timeoutMs));
    await this.demand(this.fenceMethod, undefined, brief ? waitMs : undefined);
    this.slowestFenceMs = Math.max(this.slowestFenceMs, this.run.now() - started);
  }

  /** A call that was given up on may hold the server's only thread. Once that is seen, the probe stops waiting for it. */
  async isFree(waitMs = DEAF_MS): Promise<boolean> {
    if (!this.busy || this.stuck) return !this.stuck;
    const reply = await this.request(this.fenceMethod, undefined, { timeoutMs: this.run.allowing(waitMs) }).catch(
      rateLimit,
    );
    this.stuck = reply.kind === 'silent';
    return !this.stuck;
  }

  /** A request that a faulty server might never answer. */
  ask(method: string, params?: JsonObject, options?: RequestOptions): Promise<Reply> {
    return this.patiently(this.request(method, params, { ...options, timeoutMs: this.longestWaitMs }));
  }

  /** Silence counts only if it outlasts the answer to a later request, so a busy machine cannot cause it. */
  async patiently<T>(pending: Promise<T>, firstMs = this.run.patienceMs): Promise<T | { readonly kind: 'silent' }> {
    const early = await this.run.within(pending, firstMs);
    if (early !== undefined) return early;
    await this.fence();
    return (await this.run.within(pending, this.run.patienceMs)) ?? { kind: 'silent' };
  }

  get longestWaitMs(): number {
    return this.run.timeoutMs * 4;
  }

  async enter(phase: string): Promise<void> {
    this.run.phase = phase;
    await this.peer.transport.phase(phase);
  }

  /** stderr is a pipe of its own, which is given a turn to be read first. */
  async stderrSoFar(): Promise<number> {
    if (this.peer.transport.stderrBytes() !== undefined) await new Promise(setImmediate);
    return this.peer.transport.stderrBytes() ?? 0;
  }

  /** A reply in a few words, to follow "got". */
  describe(reply: Reply): string {
    return describeReply(reply, this.run);
  }
}

export function describeReply(reply: Reply, run: Run): string {
  if (reply.kind === 'silent') return 'no reply';
  if (reply.kind === 'unusable') return 'an unreadable reply';
  if (reply.kind === 'result') return `the result ${run.quote(reply.result, 80)}`;
  const http = reply.status !== undefined && reply.status !== 200 ? [`HTTP ${reply.status}`] : [];
  const name = [...http, ...(reply.code === undefined ? [] : [`error ${reply.code}`])].join(', ') || 'an error';
  return reply.message ? `${name} (${run.quote(reply.message)})` : name;
}

export function silence({ transport, run, ledger }: Peer, method: string, waitedMs = run.timeoutMs): Interruption {
  // A reply that came under the wrong id has been reported already.
  const kind = ledger.hasError('reply-id') ? 'protocol' : 'timeout';
  return new Interruption(kind, `no reply to ${method} within ${seconds(waitedMs)}`, transport.connection);
}
