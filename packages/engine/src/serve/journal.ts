import { type AuditSink, digestOf, isObject, type JsonObject, LIMITS, nestsDeeper, truncate } from '@plugproof/core';
import { spellEndpoint } from '@plugproof/core/internal';
import type { Refusal } from './vetter.ts';

/** What the audit log calls the subject of each method that runs the server's code. */
const CALLS: Readonly<Record<string, string>> = {
  'tools/call': 'tool',
  'prompts/get': 'prompt',
  'resources/read': 'resource',
};

/** Bounds what a server can make us remember. */
const MAX_REMEMBERED = 1000;
/** Bounds what it can make us write by itself. Calls are the host's doing, and are all logged. */
const MAX_EVENTS_A_MINUTE = 200;

/** Tells the audit log and the user what happens while a server is served. */
export class Journal {
  readonly #told = new Set<string>();
  #minute = { began: 0, events: 0 };

  constructor(
    private readonly server: string,
    private readonly audit: AuditSink,
    /** Takes a line for the host's log. */
    readonly say: (line: string) => void,
    /** The command that shows what changed. */
    private readonly review: string,
  ) {}

  /** `reply` is the server's, or why there was none. */
  call({ method, params }: JsonObject, reply: JsonObject | string): void {
    const subject = Object.hasOwn(CALLS, String(method)) && CALLS[String(method)];
    if (!subject) return;
    const { name, uri, arguments: given = {} } = isObject(params) ? params : {};
    const [args, result] = [given, typeof reply === 'string' ? undefined : (reply.result ?? reply.error)].map(bounded);
    const worked = typeof reply !== 'string' && isObject(reply.result) && reply.result.isError !== true;
    this.audit.record('call', {
      outcome: worked ? 'ok' : 'failed',
      server: this.server,
      [subject]: String(name ?? uri),
      argsDigest: digestOf(args),
      ...(typeof reply === 'string' ? { reason: reply } : { resultDigest: digestOf(result) }),
      payload: { args, result },
    });
  }

  /** A call that was not passed on. Gives the message for the host. */
  refused(refusal: Refusal): string {
    this.audit.record('refusal', { outcome: 'failed', server: this.server, code: refusal.code, call: refusal.what });
    return this.#explain(refusal);
  }

  /** A definition that was kept from the host. The log gets each text once, however often it is listed. */
  withheld(refusal: Refusal): string {
    const { code, what } = refusal;
    const [message, definition] = [this.#explain(refusal), bounded(refusal.definition)];
    if (!this.#isNew(digestOf([what, definition])) || !this.#hasRoom()) return message;
    this.audit.record('refusal', { outcome: 'failed', server: this.server, code, withheld: what, definition });
    this.say(message);
    return message;
  }

  /** Some hosts show only that a server failed to connect. */
  failedHandshake(reason: unknown): void {
    this.say(`plugproof: ${this.server} did not accept the host: ${truncate(String(reason), 600)}`);
  }

  blocked({ host, port }: { readonly host: string; readonly port?: number }): void {
    if (!this.#hasRoom()) return;
    this.audit.record('egress-blocked', { outcome: 'failed', server: this.server, host, port });
    const endpoint = spellEndpoint(host, port);
    if (this.#isNew(endpoint))
      this.say(`plugproof kept ${this.server} from reaching ${endpoint}; approve grants that with --allow-host`);
  }

  #hasRoom(): boolean {
    if (Date.now() - this.#minute.began > 60_000) this.#minute = { began: Date.now(), events: 0 };
    if (++this.#minute.events === MAX_EVENTS_A_MINUTE + 1) {
      const reason = 'it caused too many events, so the rest of this minute has only its calls';
      this.audit.record('refusal', { outcome: 'failed', server: this.server, code: 'log-cut-short', reason });
    }
    return this.#minute.events <= MAX_EVENTS_A_MINUTE;
  }

  #isNew(key: string): boolean {
    if (this.#told.size >= MAX_REMEMBERED) this.#told.clear();
    if (this.#told.has(key)) return false;
    this.#told.add(key);
    return true;
  }

  #explain({ code, what }: Refusal): string {
    const subject = `the ${truncate(what, 140)} of ${this.server}`;
    if (code === 'not-allowed') return `plugproof refused ${subject}: it is not among the allowed tools`;
    const cause = code === 'changed' ? 'the text or schema differs from what was approved' : 'it was never approved';
    return `plugproof withheld ${subject}: ${cause}. The user can review the change with: ${this.review}`;
  }
}

const bounded = (value: unknown): unknown => (nestsDeeper(value, LIMITS.nesting) ? 'nested too deeply' : value);
