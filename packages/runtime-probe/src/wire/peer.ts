import { isObject, type JsonObject, LIMITS, nestsDeeper } from '@plugproof/core';
import type { Ledger } from '../ledger.ts';
import { CODES } from '../revisions.ts';
import { Interruption, type Run } from '../run.ts';
import { objectOf, stringOf } from '../values.ts';
import { envelopeFault, type Frame, Reassembler, readFrame } from './framing.ts';
import type { Exchange, Headers, Id, Outgoing, Receiver, Refusal, Reply, Transport } from './transport.ts';

export interface RequestOptions {
  readonly id?: Id;
  readonly headers?: Headers;
  readonly timeoutMs?: number;
}

/** The kind of message that was last sent, which tells what a reply without an id may be answering. */
export type Stage = 'opening' | 'notified' | 'requests' | 'invalid' | 'closing';

interface Pending {
  readonly method: string;
  readonly resolve: (reply: Reply | Interruption) => void;
}

export function toRefusal(error: unknown, status?: number): Refusal {
  const { code, message, data } = isObject(error) ? error : ({ message: error } as JsonObject);
  const text = stringOf(message) ?? '';
  return { kind: 'error', code: typeof code === 'number' ? code : undefined, message: text, data, status };
}

/** JSON-RPC over one connection. It notes what is wrong with the wire, and goes on where a client would give up. */
export class Peer implements Receiver {
  readonly transport: Transport;
  stage: Stage = 'opening';
  lost: Interruption | undefined;
  /** Whether any message came. */
  heard = false;
  /** Errors without an id that came during the `invalid` stage. */
  readonly rejections: Refusal[] = [];
  /** Told of each request and notification from the server. */
  readonly listeners = new Set<(method: string, params: JsonObject, isRequest: boolean) => void>();
  private readonly pending = new Map<Id, Pending>();
  private readonly answered = new Map<Id, string>();
  private readonly reassembler = new Reassembler();
  private readonly started: number;
  private strays = 0;
  private served = 0;

  constructor(
    open: (receiver: Receiver) => Transport,
    readonly ledger: Ledger,
    readonly run: Run,
  ) {
    this.started = run.now();
    this.transport = open(this);
  }

  /** Throws an Interruption when the connection is lost. */
  async request(method: string, params?: JsonObject, options: RequestOptions = {}): Promise<Reply> {
    const { id = this.run.nextId(), headers, timeoutMs = this.run.timeoutMs } = options;
    const reply = this.expect(id, method, timeoutMs);
    void this.send(JSON.stringify({ jsonrpc: '2.0', id, method, params }), { id, method, params, headers });
    return reply;
  }

  /** Waits for the reply to a request that the caller sends itself. */
  async expect(id: Id, method: string, timeoutMs: number): Promise<Reply> {
    if (this.lost) throw this.lost;
    const reply = await this.run.within(
      new Promise<Reply | Interruption>((resolve) => this.pending.set(id, { method, resolve })),
      timeoutMs,
    );
    if (reply instanceof Interruption) throw reply;
    return reply ?? { kind: 'silent' };
  }

  notify(method: string, params?: JsonObject): Promise<Refusal | undefined> {
    return this.send(JSON.stringify({ jsonrpc: '2.0', method, params }), { method, params });
  }

  /** Over stateless HTTP a request is cancelled by closing its stream, and otherwise by a notification. */
  async cancel(id: Id, modern: boolean): Promise<void> {
    if (modern && this.transport.abandon) this.transport.abandon(id);
    else await this.notify('notifications/cancelled', { requestId: id });
  }

  send(text: string, about: Omit<Outgoing, 'text'> = {}): Promise<Refusal | undefined> {
    this.run.transcribe('sent', text);
    return this.transport.send({ text, ...about });
  }

  awaits(id: Id): boolean {
    return this.pending.has(id);
  }

  settle(id: Id, reply: Reply | Interruption): void {
    const pending = this.pending.get(id);
    if (!pending) return;
    if (!(reply instanceof Interruption)) this.run.startupMs ??= Math.round(this.run.now() - this.started);
    this.pending.delete(id);
    this.answered.set(id, pending.method);
    pending.resolve(reply);
  }

  lose(reason: Interruption): void {
    this.lost ??= reason;
    for (const id of [...this.pending.keys()]) this.settle(id, this.lost);
  }

  tooLong(id?: Id): void {
    this.overLimit(`is larger than the limit of ${LIMITS.lineBytes / 2 ** 20} MiB`, id);
  }

  receive(bytes: Buffer, exchange?: Exchange): void {
    const frame = readFrame(bytes);
    if (frame.text.trim() === '') {
      if (this.run.transport !== 'stdio' || this.stage === 'invalid' || this.stage === 'closing') return;
      this.ledger.fail(
        'stdout-pollution',
        'warning',
        'stdout holds an empty line, which clients report as a parse error',
      );
      return;
    }
    this.run.transcribe('received', frame.text);
    let { messages } = frame;
    if (frame.noise) {
      this.noteNoise(frame);
      if (messages.length === 0) messages = this.reassembler.add(frame.text);
    }
    for (const message of messages) this.take(message, exchange);
  }

  private overLimit(problem: string, id: Id | undefined): void {
    this.ledger.fail('message-limit', 'error', `A message from the server ${problem}`);
    if (id !== undefined) {
      this.settle(id, { kind: 'unusable' });
      return;
    }
    // The request that it answers is the one that is still waiting when all the others have their replies.
    const waiting = [...this.pending.keys()];
    const giveUp = () => {
      for (const unanswered of waiting) this.settle(unanswered, { kind: 'unusable' });
    };
    this.run.sleep(this.run.patienceMs).then(giveUp, () => {});
  }

  private noteNoise({ text, noise }: Frame): void {
    // No client sends invalid input, so what a server prints about it harms nobody.
    if (this.stage === 'invalid' || this.strays++ >= 5) return;
    const what = noise === 'encoding' ? 'bytes that are not UTF-8' : 'text that is not an MCP message';
    const quoted = this.run.quote(text);
    this.ledger.printed.add(quoted);
    if (this.run.transport !== 'stdio') {
      this.ledger.fail('invalid-envelope', 'error', `The server sent ${what}: ${quoted}`);
    } else if (this.stage === 'closing') {
      this.ledger.fail('stdout-pollution', 'warning', `While shutting down, the server wrote to stdout: ${quoted}`);
    } else this.ledger.fail('stdout-pollution', 'error', `stdout holds ${what}: ${quoted}`);
  }

  private take(message: JsonObject, exchange: Exchange | undefined): void {
    this.heard = true;
    const { id, method, params, result, error } = message;
    const known = typeof id === 'string' || typeof id === 'number' ? id : undefined;
    if (nestsDeeper(message, LIMITS.nesting)) {
      this.overLimit(`nests deeper than the limit of ${LIMITS.nesting} levels`, known);
      return;
    }
    const isReply = typeof method !== 'string' || result !== undefined || error !== undefined;
    const fault = this.stage === 'invalid' || (isReply && known === undefined) ? undefined : envelopeFault(message);
    if (fault && !this.ledger.failed('invalid-envelope')) {
      this.ledger.fail('invalid-envelope', 'error', `A message from the server ${fault}`, {
        detail: [this.run.quote(message, 200)],
      });
    }
    if (isReply) {
      const status = exchange?.status;
      const reply: Reply = isObject(result)
        ? { kind: 'result', result, status }
        : error
          ? toRefusal(error, status)
          : { kind: 'unusable' };
      if (known === undefined) this.takeOrphan(reply, message, exchange);
      else this.takeReply(known, reply, exchange);
      return;
    }
    for (const listener of this.listeners) listener(method, objectOf(params), known !== undefined);
    // A server that floods us with requests gets no flood back.
    if (known === undefined || this.served++ > 10_000) return;
    const answer =
      method === 'ping' ? { result: {} } : { error: { code: CODES.methodNotFound, message: 'Not offered' } };
    void this.send(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  }

  private takeReply(id: Id, reply: Reply, exchange: Exchange | undefined): void {
    if (this.pending.has(id)) {
      this.settle(id, reply);
      return;
    }
    const repeated = this.answered.get(id);
    const meant = [...this.pending.keys()].find((sent) => String(sent) === String(id));
    if (meant !== undefined) {
      // Hosts count with numbers, and read a number in quotes as that number.
      this.ledger.fail('reply-id', 'warning', `The server turns a request's ${typeof meant} id into a ${typeof id}`);
    } else if (this.stage === 'invalid' || this.ledger.failed('message-limit')) return;
    else if (repeated) this.faultOfId(`The server replied twice to one ${repeated} request`);
    else if (this.stage === 'notified') this.repliedToNotification({ id });
    else this.faultOfId(`A reply has an id that no request had: ${this.run.show(id)}`);
    const intended = meant ?? exchange?.id;
    if (intended !== undefined) this.settle(intended, reply);
    else if (!repeated) this.abandonOpening();
  }

  private takeOrphan(reply: Reply, message: JsonObject, exchange: Exchange | undefined): void {
    if (exchange?.id !== undefined) {
      if (reply.kind === 'result') this.faultOfId('A result has no id');
      this.settle(exchange.id, reply);
    } else if (this.stage === 'invalid') {
      if (reply.kind === 'error') this.rejections.push(reply);
    } else if (this.stage === 'notified' && !this.ledger.hasError('reply-id')) this.repliedToNotification(message);
    else if (this.stage !== 'closing') {
      // A server that cannot parse server/discover has no id to repeat.
      if (this.stage !== 'opening' || reply.kind !== 'error') {
        this.faultOfId('A reply has no id');
        this.abandonOpening();
      }
      const [oldest] = this.pending.keys();
      if (oldest !== undefined) this.settle(oldest, this.stage === 'opening' ? reply : { kind: 'unusable' });
    }
  }

  /** No client can finish a handshake whose replies it cannot match to its requests. */
  private abandonOpening(): void {
    if (this.stage !== 'opening') return;
    this.lose(new Interruption('protocol', 'its replies lack the ids of the requests', this.transport.connection));
  }

  repliedToNotification(message: unknown): void {
    const detail = [this.run.quote(message, 200)];
    this.ledger.fail('notification-reply', 'error', 'The server replied to a notification', { detail });
  }

  private faultOfId(message: string): void {
    if (!this.ledger.hasError('reply-id')) this.ledger.fail('reply-id', 'error', message);
  }
}
