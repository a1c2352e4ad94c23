import { type AuditSink, isSecretName, NO_AUDIT, PlugproofError, redact, type Tool, truncate } from '@plugproof/core';
import type { Endpoint, Failure, Observation, ProbeOptions } from './types.ts';
import { asText } from './values.ts';

/** Ends a session early: the server is gone, silent or will not let us in. */
export class Interruption extends Error {
  constructor(
    readonly kind: Failure['kind'],
    message: string,
    readonly connection = 0,
  ) {
    super(message);
  }
}

/** For `catch`: keeps an interruption as a value and lets every other error through. */
export function interruption(error: unknown): Interruption {
  if (error instanceof Interruption) return error;
  throw error;
}

/** For `catch`: keeps a rate limit as a value, since the session can go on after it. */
export function rateLimit(error: unknown): Interruption {
  if (error instanceof Interruption && error.kind === 'rate-limited') return error;
  throw error;
}

export const MAX_TIMER_MS = 2 ** 31 - 1;

const aborted = () => new PlugproofError('aborted', 'The probe was interrupted');

/** The settings and the state of one probe or client. */
export class Run {
  readonly timeoutMs: number;
  /** How long an answer that a server may withhold is waited for, before asking whether the server is just busy. */
  readonly patienceMs: number;
  readonly secrets: readonly string[];
  readonly audit: AuditSink;
  transport: Observation['transport'];
  phase = 'start-up';
  startupMs: number | undefined;
  stderrBytes: number | undefined;
  readonly endings: Failure[] = [];
  readonly changedTools: Tool[] = [];
  /** Called after the first request is sent, when the probe has to wait for the server anyway. */
  onFirstRequest: (() => void) | undefined;
  private ids = 0;
  private closed = false;
  private pausedMs = 0;
  private resumesAt = 0;
  private readonly waits = new Set<() => void>();
  private readonly closers = new Set<() => Promise<void>>();

  constructor(
    endpoint: Endpoint,
    readonly options: ProbeOptions,
  ) {
    if (options.signal?.aborted) throw aborted();
    options.signal?.addEventListener('abort', this.abortAll);
    this.timeoutMs = Math.min(options.timeoutMs ?? 60_000, MAX_TIMER_MS);
    this.patienceMs = Math.min(this.timeoutMs, 2500);
    this.audit = options.audit ?? NO_AUDIT;
    this.transport = 'url' in endpoint ? (endpoint.transport ?? 'streamable-http') : 'stdio';
    // Hiding the `true` of `X-Read-Only: true` would garble every description.
    const headers = Object.entries(('url' in endpoint && endpoint.headers) || {});
    const hidden = headers.filter(([name, value]) => value.length > 5 || isSecretName(name));
    this.secrets = [...(options.secrets ?? []), ...hidden.map(([, value]) => value)];
  }

  /** Unique over all connections, as an HTTP server may keep one table of them. */
  nextId(): number {
    if (this.ids === 0 && this.onFirstRequest) setImmediate(this.onFirstRequest);
    return ++this.ids;
  }

  /** The start of a server's text. It is redacted before it is cut, or half a secret would get through. */
  keep(text: string, length: number): string {
    return truncate(redact(text.slice(0, length + 8192), this.secrets), length);
  }

  /** A server's text or value on one line, for a message. */
  readonly quote = (value: unknown, length = 120): string =>
    this.keep(asText(value), length).replace(/\s+/g, ' ').trim();

  readonly show = (value: unknown): string => this.quote(JSON.stringify(value), 60);

  transcribe(direction: 'sent' | 'received', line: string): void {
    this.options.onTranscript?.(direction, redact(line, this.secrets));
  }

  /** The time that waits are measured in. It stands still during a pause. */
  now(): number {
    return Math.max(performance.now(), this.resumesAt) - this.pausedMs;
  }

  get paused(): boolean {
    return performance.now() < this.resumesAt;
  }

  /** While we hold requests back, a missing reply is not the server's silence, so every wait is put off as long. */
  pause(ms: number): void {
    this.resumesAt = Math.max(performance.now(), this.resumesAt) + ms;
    this.pausedMs += ms;
  }

  /** The promise's value, or undefined after `ms`. Rejects when the caller aborts. */
  within<T>(promise: Promise<T>, ms: number): Promise<T | undefined> {
    return new Promise<T | undefined>((resolve, reject) => {
      const deadline = this.now() + ms;
      const left = () => Math.min(Math.max(deadline + this.pausedMs - performance.now(), 0), MAX_TIMER_MS);
      const expire = () => {
        if (left() > 0) timer = setTimeout(expire, left());
        // Input that arrived while this process was stalled is read before the time counts as up.
        else setImmediate(() => settle(() => resolve(undefined)));
      };
      let timer = setTimeout(expire, left());
      const abort = () => settle(() => reject(aborted()));
      const settle = (finish: () => void) => {
        clearTimeout(timer);
        this.waits.delete(abort);
        finish();
      };
      promise.then(
        (value) => settle(() => resolve(value)),
        (error) => settle(() => reject(error)),
      );
      this.waits.add(abort);
      if (this.closed || this.options.signal?.aborted) abort();
    });
  }

  private readonly abortAll = () => {
    for (const abort of [...this.waits]) abort();
  };

  /** A short limit, stretched when the server was slow to start, which is the sign of a busy machine. */
  allowing(ms: number): number {
    return Math.min(ms * Math.max(1, (this.startupMs ?? 0) / 2000), this.timeoutMs);
  }

  sleep(ms: number): Promise<undefined> {
    return this.within(new Promise<undefined>(() => {}), ms);
  }

  /** Registers something to close. The result closes it early, and it is closed only once. */
  own(close: () => unknown): () => Promise<void> {
    let closing: Promise<void> | undefined;
    const once = () => {
      closing ??= (async () => void (await close()))();
      return closing;
    };
    this.closers.add(once);
    return once;
  }

  async close(): Promise<void> {
    this.closed = true;
    this.options.signal?.removeEventListener('abort', this.abortAll);
    this.abortAll();
    await Promise.all([...this.closers].map((close) => close()));
  }
}

export const seconds = (ms: number): string => `${Number((ms / 1000).toFixed(1))} s`;
