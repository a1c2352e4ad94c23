import { isObject, type JsonObject, LIMITS, nestsDeeper, truncate, valueAt } from '@plugproof/core';
import { CODES } from '@plugproof/runtime-probe/internal';
import type { Journal } from './journal.ts';
import { type Channel, errorReply, MAX_MESSAGE_BYTES, readLines, writeLine } from './lines.ts';
import { refusalCode } from './refuse.ts';
import { Relister } from './relister.ts';
import type { MountedRoots } from './roots.ts';
import type { ListMethod, Refusal, Vetter } from './vetter.ts';

/** The list that defines what each method uses. */
const DEFINED_BY = new Map<unknown, ListMethod>([
  ['tools/call', 'tools/list'],
  ['prompts/get', 'prompts/list'],
]);

const CHANGES = new Map<unknown, ListMethod>([
  ['notifications/tools/list_changed', 'tools/list'],
  ['notifications/prompts/list_changed', 'prompts/list'],
]);

const TOO_LONG = `a message was longer than the limit of ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`;

/** What is to be passed on: the message itself, another in its place, or nothing. */
type Filter = (message: unknown, text: string | undefined) => unknown;

export interface RelayParts {
  readonly vetter: Vetter;
  readonly roots: MountedRoots;
  readonly journal: Journal;
}

/** Passes messages between a host and a server. One that it need not change goes on as it came. */
export class Relay {
  readonly hostEnded: Promise<void>;
  readonly serverEnded: Promise<void>;
  /** Resolves if the relay cannot go on, as when the audit log cannot be written. */
  readonly broken: Promise<unknown>;
  /** Whether the host has got further than asking which eras the server speaks. */
  hasAsked = false;
  #break: (error: unknown) => void = () => {};
  #isOver = false;
  /** The host's requests that have no reply yet, by their ids. */
  readonly #pending = new Map<unknown, JsonObject>();
  readonly #relister: Relister;
  /** The last of the calls that wait for a look at the server's definitions. Later ones wait behind it, to keep their order. */
  #held?: Promise<void>;
  /** Calls that were answered, and are logged once the host has the answer. */
  readonly #answered: (readonly [request: JsonObject, reply: JsonObject])[] = [];

  constructor(
    private readonly host: Channel,
    private readonly server: Channel,
    private readonly parts: RelayParts,
  ) {
    this.#relister = new Relister(server.output, parts.vetter);
    this.broken = new Promise((resolve) => {
      this.#break = resolve;
    });
    this.hostEnded = this.#pump(host, server, (message, text) => this.#fromHost(message, text));
    this.serverEnded = this.#pump(server, host, (message) => this.#fromServer(message));
  }

  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  /** Resolves once no call is held back. */
  async released(): Promise<void> {
    await this.#held;
  }

  /** Answers each open request with this error, so that none is left without a word. */
  end(reason: string): void {
    this.#isOver = true;
    const open = [...this.#pending.values()];
    this.#pending.clear();
    for (const { id, method } of open) writeLine(this.host.output, errorReply(id, refusalCode(method), reason));
    for (const request of open) this.parts.journal.call(request, reason);
  }

  #pump(from: Channel, to: Channel, filter: Filter): Promise<void> {
    const { journal } = this.parts;
    const pass = (value: unknown, text: string) => {
      const isBatch = Array.isArray(value) && value.length > 0;
      const given: readonly unknown[] = isBatch ? value : [value];
      const passed = given.map((message) => filter(message, isBatch ? undefined : text));
      const left = passed.filter((message) => message !== undefined);
      if (passed.every((message, index) => message === given[index])) writeLine(to.output, text);
      else if (left.length > 0) writeLine(to.output, JSON.stringify(isBatch ? left : left[0]));
      for (const [request, reply] of this.#answered.splice(0)) journal.call(request, reply);
    };
    const onLine = (value: unknown, text: string) => {
      if (this.#isOver) return;
      // The other side's parser might make a message of it, which nobody would have looked at.
      if (value === undefined) journal.say(`plugproof dropped a line that is not JSON: ${truncate(text, 200)}`);
      else this.#guarded(() => pass(value, text));
    };
    return readLines(from.input, { onLine, onTooLong: () => this.#break(new Error(TOO_LONG)) }, to.output);
  }

  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#isOver = true;
      this.#break(error);
    }
  }

  #fromHost(message: unknown, text: string | undefined): unknown {
    if (!isObject(message)) return Array.isArray(message) && message.length > 0 ? undefined : message;
    const { method, id, params } = message;
    if (method === 'notifications/cancelled') this.#cancel(valueAt(params, '/requestId'));
    if (id !== undefined && !isReply(message)) this.#pending.set(id, message);
    this.hasAsked ||= method !== undefined && method !== 'server/discover';
    const passed = this.parts.roots.fromHost(message);
    const list = DEFINED_BY.get(method);
    if (!list) return passed;
    const mustWait = this.#held ?? this.parts.roots.settling;
    const verdict = mustWait ? 'unlisted' : this.parts.vetter.judge(list, valueAt(params, '/name'));
    if (verdict === undefined) return passed;
    if (verdict !== 'unlisted') return this.#refuse(message, verdict);
    const line = passed === message && text !== undefined ? text : JSON.stringify(passed);
    const held = (this.#held ?? Promise.resolve())
      .then(() => this.#passAfterListing(message, list, line))
      .catch(this.#break)
      .finally(() => {
        if (this.#held === held) this.#held = undefined;
      });
    this.#held = held;
    return undefined;
  }

  #cancel(id: unknown): void {
    const request = this.#pending.get(id);
    this.#pending.delete(id);
    if (!request) return;
    this.#relister.abandon(request);
    this.parts.journal.call(request, 'the host cancelled it');
  }

  /** Answers a call that may not be made. */
  #refuse(call: JsonObject, refusal: Refusal): void {
    const message = this.parts.journal.refused(refusal);
    if (this.#pending.delete(call.id)) writeLine(this.host.output, errorReply(call.id, CODES.invalidParams, message));
  }

  async #passAfterListing(call: JsonObject, list: ListMethod, line: string): Promise<void> {
    const isOpen = () => !this.#isOver && (call.id === undefined || this.#pending.get(call.id) === call);
    // A server asks for its roots just after the handshake, and so before it answers for its list.
    const first = isOpen() && (await this.#relister.read(list, call));
    const { settling } = this.parts.roots;
    const relisted = first && settling ? await settling.then(() => this.#relister.read(list, call)) : first;
    if (!relisted || !isOpen()) return;
    if ('error' in relisted) {
      const reply = { jsonrpc: '2.0', id: call.id, error: relisted.error };
      if (this.#pending.delete(call.id)) writeLine(this.host.output, JSON.stringify(reply));
      this.parts.journal.call(call, `its definition could not be read with ${list}`);
    } else if (relisted.refusal) this.#refuse(call, relisted.refusal);
    else writeLine(this.server.output, line);
  }

  #fromServer(message: unknown): unknown {
    if (!isObject(message)) return undefined;
    if (isReply(message)) return this.#replyFromServer(message);
    const changed = CHANGES.get(message.method);
    if (changed) this.parts.vetter.forget(changed);
    const answer = this.parts.roots.answer(message);
    if (!answer) return message;
    writeLine(this.server.output, JSON.stringify(answer));
    return undefined;
  }

  /** Clients take `"1"` for `1`, so a reply goes on only with the very id of an open request. Else it could carry a list. */
  #replyFromServer(reply: JsonObject): unknown {
    const { id, result } = reply;
    if (this.#relister.take(reply)) return undefined;
    const request = this.#pending.get(id);
    if (!request) return (id ?? null) === null && result === undefined ? reply : undefined;
    this.#pending.delete(id);
    this.#answered.push([request, reply]);
    if (result === undefined && request.method === 'initialize')
      this.parts.journal.failedHandshake(valueAt(reply, '/error/message'));
    const vetted = isObject(result) && this.parts.vetter.vet(String(request.method), result);
    if (!vetted) return reply;
    const error = { code: CODES.internal, message: 'the reply is nested too deeply' };
    return nestsDeeper(vetted, LIMITS.nesting * 2) ? { jsonrpc: '2.0', id, error } : { ...reply, result: vetted };
  }
}

const isReply = (message: JsonObject): boolean => 'result' in message || 'error' in message;
