import { setMaxListeners } from 'node:events';
import { isObject, PlugproofError, reasonOf } from '@plugproof/core';
import { Interruption, type Run, seconds } from '../run.ts';
import type { HttpEndpoint } from '../types.ts';
import { parseJson } from '../values.ts';
import { EVENT_STREAM } from '../wire/headers.ts';
import { toRefusal } from '../wire/peer.ts';
import { describeExit } from '../wire/stdio.ts';
import type { Refusal } from '../wire/transport.ts';
import { hostOf, isLoopback } from './addresses.ts';
import { type Guard, type HttpRequest, type HttpResponse, mediaType, readBody, shownUrl } from './guard.ts';
import { guardFor } from './guard-for.ts';
import { Throttle } from './throttle.ts';

const RETRY_MS = 50;
const ERROR_BYTES = 1024 * 1024;

/** The HTTP server behind an endpoint, shared by all the sessions with it. */
export class Site {
  readonly url: URL;
  /** It runs on this machine or in a sandbox, so a web page could reach it. */
  readonly local: boolean;
  /** The `WWW-Authenticate` header of the latest 401. */
  challenge: string | undefined;
  /** It has given a response. */
  listening = false;
  private readonly guard: Guard;
  private readonly closing = new AbortController();
  private readonly throttle: Throttle;
  private exit: string | undefined;

  constructor(
    readonly endpoint: HttpEndpoint,
    readonly run: Run,
  ) {
    this.guard = guardFor(endpoint, { audit: run.audit });
    this.throttle = new Throttle(run);
    this.url = this.guard.home;
    this.local = endpoint.dial !== undefined || isLoopback(hostOf(this.url));
    setMaxListeners(0, this.closing.signal);
    run.own(() => this.closing.abort());
    void endpoint.exited?.then((exit) => {
      this.exit = describeExit(exit);
    });
  }

  /** Throws an Interruption when there is no response. */
  async open(request: Omit<HttpRequest, 'signal'>, url = this.url): Promise<HttpResponse> {
    const deadline = performance.now() + this.run.timeoutMs - 2 * RETRY_MS;
    for (;;) {
      try {
        await this.throttle.ready();
        const response = await this.guard.open(url, { ...request, signal: this.closing.signal });
        this.listening = true;
        if (response.status === 401) this.challenge = response.stream.headers['www-authenticate'];
        if (!this.throttle.wantsRetry(response)) return response;
      } catch (error) {
        const unreachable = error instanceof PlugproofError && error.code === 'unavailable';
        if (!this.endpoint.dial || !unreachable || this.listening || this.exit) throw await this.explain(error);
        if (performance.now() > deadline) {
          const message = `nothing listened at ${shownUrl(this.url)} within ${seconds(this.run.timeoutMs)}`;
          throw new Interruption('timeout', message);
        }
        await this.run.sleep(RETRY_MS);
      }
    }
  }

  /** A response whose body is of no interest, or undefined when none comes in time. */
  async peek(request: Omit<HttpRequest, 'signal'>, waitMs = this.run.timeoutMs): Promise<HttpResponse | undefined> {
    const response = await this.run.within(this.open(request), waitMs);
    response?.stream.destroy();
    return response;
  }

  /** Why a request or its reply was lost. A sandboxed server's exit is known a moment after its socket closes. */
  async explain(error: unknown): Promise<Interruption> {
    if (error instanceof Interruption) return error;
    const { exited } = this.endpoint;
    const refused = error instanceof PlugproofError && error.code === 'refused';
    if (exited && !refused && !this.closing.signal.aborted)
      await this.run.within(exited, this.run.patienceMs).catch(() => {});
    if (this.exit) return new Interruption('exited', this.exit);
    const hint = error instanceof PlugproofError && error.hint ? `. ${error.hint.replace(/\.$/, '')}` : '';
    return new Interruption('unreachable', `${reasonOf(error)}${hint}`);
  }

  /** The JSON-RPC error in a response that refuses a request, or else the start of its text. */
  async refusal(response: HttpResponse): Promise<Refusal> {
    const body = await this.run.within(
      readBody(response, ERROR_BYTES).catch(() => undefined),
      this.run.patienceMs,
    );
    response.stream.destroy();
    const text = mediaType(response) === 'text/html' ? '' : (body?.toString() ?? '');
    this.run.transcribe('received', `HTTP ${response.status} ${text}`);
    const value = parseJson(mediaType(response) === EVENT_STREAM ? (/^data:(.*)/m.exec(text)?.[1] ?? '') : text);
    return toRefusal(isObject(value) && isObject(value.error) ? value.error : text, response.status);
  }
}
