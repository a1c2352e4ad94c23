import { type AuditSink, isSecretName, NO_AUDIT, PlugproofError, redact, truncate } from '@plugproof/core';
import type { Endpoint, Failure, Observation, ProbeOptions } from './types.ts';

/** Ends a session early: the server is gone, silent or will not let us in. */
export class Interruption extends Error {
  readonly kind: Failure['kind'];
  readonly connection: number;

  constructor(kind: Failure['kind'], message: string, connection = 0) {
    super(message);
    this.kind = kind;
    this.connection = connection;
  }
}

/** For `catch`: keeps an interruption as a value and lets every other error through. */
export function interruption(error: unknown): Interruption {
  if (error instanceof Interruption) return error;
  throw error;
}

/** The settings and the state of one probe or client. */
export class Run {
  readonly options: ProbeOptions;
  readonly timeoutMs: number;
  /** How long an answer that a server may withhold is waited for, before asking whether the server is just busy. */
  readonly patienceMs: number;
  readonly secrets: readonly string[];
  readonly audit: AuditSink;
  transport: Observation['transport'];
  phase = 'start-up';
  startupMs: number | undefined;
  /** Told once the server has been spoken to, which is when there is time to spare. */
  onFirstRequest: (() => void) | undefined;
  private ids = 0;
  private readonly closers = new Set<() => Promise<void>>();

  constructor(endpoint: Endpoint, options: ProbeOptions) {
    this.options = options;
    this.timeoutMs = Math.min(options.timeoutMs ?? 60_000, 2 ** 31 - 1);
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

  /** A server's text or value for a message. Redacted before it is cut, or half a secret would get through. */
  readonly quote = (value: unknown, length = 120): string => {
    const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? 'nothing');
    return truncate(
      redact(text.slice(0, length + 8192), this.secrets)
        .replace(/\s+/g, ' ')
        .trim(),
      length,
    );
  };

  readonly show = (value: unknown): string => this.quote(JSON.stringify(value), 60);

  transcribe(direction: 'sent' | 'received', line: string): void {
    this.options.onTranscript?.(direction, redact(line, this.secrets));
  }

  /** The promise's value, or undefined after `ms`. Rejects when the caller aborts. */
  within<T>(promise: Promise<T>, ms: number): Promise<T | undefined> {
    const aborted = this.aborts;
    return new Promise<T | undefined>((resolve, reject) => {
      const abort = () => reject(new PlugproofError('aborted', 'The probe was interrupted'));
      // Input that arrived while this process was stalled is read before the time counts as up.
      const timer = setTimeout(() => setImmediate(() => settle(() => resolve(undefined))), ms);
      const stop = () => settle(abort);
      const settle = (finish: () => void) => {
        clearTimeout(timer);
        aborted.delete(stop);
        finish();
      };
      promise.then(
        (value) => settle(() => resolve(value)),
        (error) => settle(() => reject(error)),
      );
      aborted.add(stop);
      if (this.closed || this.options.signal?.aborted) stop();
      else this.options.signal?.addEventListener('abort', this.abortAll);
    });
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

  private closed = false;
  private readonly aborts = new Set<() => void>();
  private readonly abortAll = () => {
    for (const abort of [...this.aborts]) abort();
  };
}

export const seconds = (ms: number): string => `${Number((ms / 1000).toFixed(1))} s`;
