import { setTimeout as sleep } from 'node:timers/promises';
import { PlugproofError, reasonOf, redact } from '@plugproof/core';
import { type Guard, type HttpRequest, type HttpResponse, mediaType, shownUrl } from '../http/guard.ts';
import { guardFor } from '../http/guard-for.ts';
import { ConnectionPool } from '../http/pool.ts';
import { seconds } from '../run.ts';
import type { HttpEndpoint } from '../types.ts';
import { EVENT_STREAM, POST_HEADERS } from '../wire/headers.ts';
import type { Headers } from '../wire/transport.ts';
import type { Call } from './call.ts';
import { Refusal, readRefusal } from './refusal.ts';
import { secretsOf } from './secrets.ts';

const RETRY_MS = 25;
/** Sending one of these twice does no harm. Any other may have had its effect before its connection was lost. */
const REPEATABLE = /^(?:initialize|ping|server\/discover|notifications\/initialized|.*\/list)$/;

const isUnavailable = (error: unknown) => error instanceof PlugproofError && error.code === 'unavailable';

/** Whether trying again later could help. */
export const isTemporary = (error: unknown): boolean =>
  error instanceof Refusal ? error.isTemporary : isUnavailable(error);

/** The HTTP server. A request to it gives a successful response, or throws a Refusal or a PlugproofError. */
export class Remote {
  private readonly guard: Guard;
  private readonly pool: ConnectionPool;
  private readonly secrets: readonly string[];
  /** It is in a sandbox, and has not been seen to listen yet. */
  private starting: boolean;
  private listenBy: number | undefined;

  constructor(
    endpoint: HttpEndpoint,
    private readonly timeoutMs: number,
    private readonly onNeverListened: (reason: Error) => void,
  ) {
    this.pool = new ConnectionPool(timeoutMs);
    this.guard = guardFor(endpoint, { pool: this.pool });
    this.secrets = secretsOf(this.guard.home, endpoint.headers);
    this.starting = endpoint.dial !== undefined;
  }

  get name(): string {
    return shownUrl(this.guard.home);
  }

  post(call: Call, headers: Headers, url?: URL): Promise<HttpResponse> {
    const { bytes: body, method = '' } = call.message;
    const onSent = () => {
      call.sent = true;
    };
    const request = { method: 'POST', headers: { ...POST_HEADERS, ...headers }, body, signal: call.signal, onSent };
    return this.request(request, REPEATABLE.test(method), url);
  }

  async getEvents(headers: Headers, signal: AbortSignal): Promise<HttpResponse> {
    const response = await this.request({ method: 'GET', headers: { accept: EVENT_STREAM, ...headers }, signal }, true);
    if (mediaType(response) === EVENT_STREAM) return response;
    response.stream.destroy();
    throw new Refusal(`${this.name} answered HTTP ${response.status}, but with no event stream`, response.status);
  }

  async delete(headers: Headers, signal: AbortSignal): Promise<void> {
    (await this.request({ method: 'DELETE', headers, signal }, true)).stream.destroy();
  }

  /** The cause in words that are safe to show. */
  explain(error: unknown): string {
    const hint = error instanceof PlugproofError && error.hint ? `. ${error.hint}` : '';
    return redact(`${reasonOf(error)}${hint}`, this.secrets);
  }

  close(): void {
    this.pool.close();
  }

  private async request(request: HttpRequest, repeatable: boolean, url = this.guard.home): Promise<HttpResponse> {
    const response = await this.reach(url, request, repeatable);
    this.starting = false;
    if (response.status < 300) return response;
    const session = { 'mcp-session-id': request.headers?.['mcp-session-id'] };
    throw await readRefusal(response, [...this.secrets, ...secretsOf(response.url, session)]);
  }

  private async reach(url: URL, request: HttpRequest, repeatable: boolean): Promise<HttpResponse> {
    this.listenBy ??= performance.now() + this.timeoutMs;
    for (let repeated = false; ; ) {
      const attempt = { sent: false, whileStarting: this.starting };
      const onSent = () => {
        attempt.sent = true;
        request.onSent?.();
      };
      try {
        return await this.guard.open(url, { ...request, onSent });
      } catch (error) {
        if (request.signal.aborted || !isUnavailable(error)) throw error;
        if (attempt.sent) this.pool.dropIdle();
        if (attempt.sent && !repeatable) throw error;
        if (attempt.whileStarting) await this.waitForListener(error, request.signal);
        // The server may have closed a kept connection just as it was used.
        else if (attempt.sent && !repeated) repeated = true;
        else throw error;
      }
    }
  }

  private async waitForListener(cause: unknown, signal: AbortSignal): Promise<void> {
    if (!this.starting || performance.now() < (this.listenBy ?? 0)) return sleep(RETRY_MS, undefined, { signal });
    const message = `Nothing listened within ${seconds(this.timeoutMs)} at ${reasonOf(cause)}`;
    const reason = new PlugproofError('unavailable', message, { cause });
    this.onNeverListened(reason);
    throw reason;
  }
}
