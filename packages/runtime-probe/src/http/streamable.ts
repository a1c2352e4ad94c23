import { isObject, LIMITS } from '@plugproof/core';
import type { Ledger } from '../ledger.ts';
import { META, MODERN } from '../revisions.ts';
import { Interruption } from '../run.ts';
import { asText, objectOf, parseJson } from '../values.ts';
import { EVENT_STREAM, POST_HEADERS, statelessHeaders } from '../wire/headers.ts';
import { EventParser } from '../wire/sse.ts';
import type { Exchange, Headers, Id, Outgoing, Receiver, Refusal, Transport } from '../wire/transport.ts';
import { type HttpResponse, mediaType, readBody } from './guard.ts';
import type { Site } from './site.ts';

const RESUMPTIONS = 100;

/** Streamable HTTP: one POST a message, answered with JSON or with a stream of events. */
export class StreamableTransport implements Transport {
  readonly connection = 0;
  readonly close: () => Promise<void>;
  sessionId: string | undefined;
  /** Reply streams that have not ended, by their request. */
  readonly streams = new Map<Id, { readonly response: HttpResponse; readonly ended: Promise<void> }>();
  private version: string | undefined;

  constructor(
    private readonly site: Site,
    private readonly receiver: Receiver,
    private readonly ledger: Ledger,
  ) {
    this.close = site.run.own(async () => {
      for (const id of this.streams.keys()) this.abandon(id);
      await this.endSession().catch(() => {});
    });
  }

  phase(name: string) {
    return this.site.endpoint.phase?.(name);
  }

  stderrBytes() {
    return this.site.endpoint.stderrBytes?.();
  }

  agree(version: string): void {
    this.version = version;
  }

  abandon(id: Id): void {
    const stream = this.streams.get(id);
    this.streams.delete(id);
    stream?.response.stream.destroy();
  }

  /** What every request of a legacy session carries. */
  get sessionHeaders(): Headers {
    return { 'mcp-session-id': this.sessionId, 'mcp-protocol-version': this.version };
  }

  /** The status that DELETE got, if there was a session to end. */
  async endSession(): Promise<number | undefined> {
    const headers = this.sessionHeaders;
    if (this.sessionId === undefined) return undefined;
    this.sessionId = undefined;
    return (await this.site.peek({ method: 'DELETE', headers }, this.site.run.patienceMs * 2))?.status;
  }

  async send(message: Outgoing): Promise<Refusal | undefined> {
    const { id } = message;
    try {
      const response = await this.site.open({ method: 'POST', headers: this.headersFor(message), body: message.text });
      if (response.status >= 300) {
        const refusal = await this.site.refusal(response);
        if (id !== undefined) this.receiver.settle(id, refusal);
        return refusal;
      }
      const issued = response.stream.headers['mcp-session-id'];
      if (message.method === 'initialize' && typeof issued === 'string') this.sessionId = issued;
      if (id !== undefined) await this.readReply(response, id, message.method);
      else if (message.method) await this.readAcknowledgement(response);
      else await this.readMessages(response, undefined);
    } catch (error) {
      const reason = await this.site.explain(error);
      if (id !== undefined) this.receiver.settle(id, reason);
    }
    return undefined;
  }

  private headersFor({ method, params, headers }: Outgoing): Headers {
    const version = objectOf(params?._meta)[META.version];
    const era = version === undefined ? this.sessionHeaders : statelessHeaders(asText(version), method, params);
    return { ...POST_HEADERS, ...era, ...headers };
  }

  private async readReply(response: HttpResponse, id: Id, method = 'a request'): Promise<void> {
    const type = mediaType(response);
    const fail = (what: string) =>
      this.ledger.fail('http-reply', 'error', `A request got HTTP ${response.status} ${what}`, { subject: method });
    const expected = type === 'application/json' || type === EVENT_STREAM;
    const spoken = await this.readMessages(response, id);
    const waiting = this.receiver.awaits(id);
    if (!expected && spoken) fail(`with the type ${this.site.run.show(type)}, not JSON or an event stream`);
    if (!waiting) return;
    // Whatever is at this URL, or stands in front of it, did not speak MCP. The caller decides what that means.
    const message = expected ? 'the body held no reply' : type ? `the body is ${type}` : 'no body';
    this.receiver.settle(id, { kind: 'error', message, status: response.status, foreign: true });
    if (this.ledger.revision && method !== 'subscriptions/listen' && response.status !== 202)
      fail(`but no reply: ${message}`);
  }

  /** Hands on the messages in a body, and says whether it had any. */
  private async readMessages(response: HttpResponse, id: Id | undefined): Promise<boolean> {
    const exchange = { id, status: response.status };
    if (mediaType(response) === EVENT_STREAM) {
      await this.readEvents(response, exchange);
      return true;
    }
    const body = await readBody(response, LIMITS.lineBytes);
    if (!body) this.receiver.tooLong(id);
    const value = body && mediaType(response) !== 'application/json' ? parseJson(body.toString()) : undefined;
    const spoken = mediaType(response) === 'application/json' || (isObject(value) && 'jsonrpc' in value);
    if (body && spoken) this.receiver.receive(body, exchange);
    return spoken;
  }

  /** A server may end a stream before its reply, and give the rest to a GET that names the last event. */
  private async readEvents(first: HttpResponse, exchange: Exchange): Promise<void> {
    const { id = this.site.run.nextId() } = exchange;
    const modern = this.ledger.revision === MODERN;
    // A proxy in front of a remote server takes the header for itself.
    if (modern && this.site.local && first.stream.headers['x-accel-buffering'] !== 'no') {
      this.ledger.fail(
        'sse-stream',
        'note',
        'An event stream lacks X-Accel-Buffering: no, so a proxy may hold it back',
      );
    }
    let response = first;
    let lastId: string | undefined;
    let retryMs = 100;
    for (let round = 0; round < RESUMPTIONS; round++) {
      const parser = new EventParser(
        LIMITS.lineBytes,
        ({ type, data }) => type === 'message' && this.receiver.receive(data, exchange),
        () => this.receiver.tooLong(id),
      );
      const { stream, body } = response;
      const ended = new Promise<void>((resolve) =>
        body.on('data', (chunk) => parser.push(chunk)).once('close', resolve),
      );
      this.streams.set(id, { response, ended });
      await ended;
      if (!this.streams.delete(id)) throw new Interruption('unreachable', 'the request was abandoned');
      if (!this.receiver.awaits(id)) return this.ledger.pass('sse-stream');
      // A resumed stream may end with nothing new, and is then resumed from the same event.
      lastId = parser.lastId ?? lastId;
      retryMs = parser.retryMs ?? retryMs;
      if (modern || !lastId) {
        if (!stream.complete) throw new Error('the reply was cut off');
        return;
      }
      await this.site.run.sleep(Math.min(retryMs, this.site.run.timeoutMs));
      const headers = { accept: EVENT_STREAM, ...this.sessionHeaders, 'last-event-id': lastId };
      response = await this.site.open({ method: 'GET', headers });
      if (mediaType(response) !== EVENT_STREAM) return void response.stream.destroy();
    }
  }

  private async readAcknowledgement(response: HttpResponse): Promise<void> {
    const { run } = this.site;
    const body = await run.within(readBody(response, LIMITS.lineBytes), run.patienceMs);
    response.stream.destroy();
    const text = body?.toString().trim() ?? '';
    if (/"jsonrpc"/.test(text) && /"(?:result|error)"/.test(text)) this.receiver.repliedToNotification(text);
    else if (response.status !== 202) {
      // Clients tolerate another status, but not all with a body that is no message.
      const message = `A notification got HTTP ${response.status}${text ? ' with a body' : ''}, not an empty 202`;
      this.ledger.fail('http-reply', text ? 'error' : 'warning', message, { cause: 'notification' });
    }
  }
}
