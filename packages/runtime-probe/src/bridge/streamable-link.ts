import { PlugproofError } from '@plugproof/core';
import { objectOf, stringOf } from '../values.ts';
import type { Headers } from '../wire/transport.ts';
import type { Call } from './call.ts';
import type { Context } from './context.ts';
import type { Link } from './link.ts';
import { mayMeanLost, Refusal } from './refusal.ts';
import { isTemporary } from './remote.ts';
import { endedEarly, type Position, readEvents, readResponse } from './responses.ts';
import { Backoff, within } from './waiting.ts';

/** So many failures in a row to take up a reply's stream, and the request fails. */
const RESUME_ATTEMPTS = 5;
/** Some servers send no headers for a stream until it has an event, so these are not waited for long. */
const LISTEN_MS = 250;
const DELETE_MS = 1000;

/** Streamable HTTP of 2025: a POST for each message, and a GET for what the server says unasked. */
export class StreamableLink implements Link {
  lost = false;
  private sessionId: string | undefined;
  private version: string | undefined;
  private listening = false;
  private readonly closed = new AbortController();

  constructor(private readonly context: Context) {}

  async send(call: Call): Promise<void> {
    try {
      await call.during(this.exchange(call));
    } catch (error) {
      if (await this.meansLost(error)) this.lost = true;
      throw error;
    }
  }

  async listen(onLost: () => void): Promise<void> {
    if (this.listening) return;
    this.listening = true;
    const answered = new Promise<void>((resolve) => {
      // It rejects only when the link is closed during a pause.
      this.keepListening(resolve).then(() => this.lost && onLost(), resolve);
    });
    await within(answered, LISTEN_MS);
  }

  async close(): Promise<void> {
    if (this.closed.signal.aborted) return;
    this.closed.abort();
    if (this.sessionId === undefined || this.lost) return;
    await this.context.remote.delete(this.headers(), AbortSignal.timeout(DELETE_MS)).catch(() => {});
  }

  private headers({ lastId }: Position = {}): Headers {
    const session = { 'mcp-session-id': this.sessionId, 'mcp-protocol-version': this.version };
    return { ...session, 'last-event-id': lastId || undefined };
  }

  private async exchange(call: Call): Promise<void> {
    const response = await this.context.remote.post(call, this.headers());
    if (call.message.method === 'initialize') {
      this.sessionId = stringOf(response.stream.headers['mcp-session-id']);
      call.onReply = ({ value }) => {
        this.version = stringOf(objectOf(value.result).protocolVersion);
      };
    }
    const position: Position = {};
    await readResponse(this.context, call, response, position);
    if (call.message.kind === 'request' && !call.over) await this.resume(call, position);
  }

  /** A server may end a stream before its reply, and give the rest to a GET that names the last event. */
  private async resume(call: Call, position: Position): Promise<void> {
    const { remote } = this.context;
    const backoff = new Backoff();
    for (let failures = 0; !call.over; ) {
      const from = position.lastId;
      if (!from) throw endedEarly(this.context);
      await backoff.pause(call.signal, position.retryMs);
      const response = await remote.getEvents(this.headers(position), call.signal).catch((cause) => {
        if (isTemporary(cause) && ++failures < RESUME_ATTEMPTS) return undefined;
        // The request may have had its effect, so this must not pass for a refusal, after which it is sent again.
        const message = `The reply was cut off and could not be resumed: ${remote.explain(cause)}`;
        throw new PlugproofError('unavailable', message, { cause });
      });
      if (!response) continue;
      failures = 0;
      await readEvents(this.context, response, { via: call, position });
      if (position.lastId !== from) backoff.reset();
    }
  }

  /** Returns when the session is lost, or the server turns out to have no such stream. */
  private async keepListening(onAnswer: () => void): Promise<void> {
    const { remote, notice } = this.context;
    const { signal } = this.closed;
    const [backoff, position]: [Backoff, Position] = [new Backoff(), {}];
    for (let offered = false; !this.lost; await backoff.pause(signal, position.retryMs)) {
      const from = position.lastId;
      try {
        const response = await remote.getEvents(this.headers(position), signal).finally(onAnswer);
        offered = true;
        await readEvents(this.context, response, { position, onTooLong: ({ message }) => notice(message) });
        if (position.lastId !== from) backoff.reset();
      } catch (error) {
        // A server without the stream should answer 405, but many answer 404 or 400.
        if (signal.aborted || (!offered && !isTemporary(error))) return;
        if (await this.meansLost(error, true)) this.lost = true;
        if (this.lost) return;
        notice(`The server's notifications cannot be heard for now: ${remote.explain(error)}`);
        // The server may no longer have that event, and a stream without the missed ones is better than none.
        if (error instanceof Refusal && (!error.isTemporary || error.status === 500)) position.lastId = undefined;
      }
    }
  }

  /** The answer to a forgotten session is 404, but many servers give 400. When in doubt, a ping decides. */
  private async meansLost(error: unknown, inDoubt = false): Promise<boolean> {
    if (this.sessionId === undefined || !mayMeanLost(error)) return false;
    if (error.status === 404 && !inDoubt) return true;
    const ping = this.context.calls.openOwnRequest('ping');
    const refused = ping.during(this.exchange(ping)).then(() => false, mayMeanLost);
    const lost = await within(refused, this.context.timeoutMs);
    if (!ping.over) ping.abandon();
    return lost === true;
  }
}
