import { randomUUID } from 'node:crypto';
import type { JsonObject } from '@plugproof/core';
import { Call } from './call.ts';
import { cancellation, cancelledId, type Message, messageOf, readMessages, withId } from './message.ts';
import type { Output } from './output.ts';

/** A server that is never answered must not fill the memory. */
const MAX_SERVER_REQUESTS = 1000;

/** The calls that are not over. All that the server says passes through here, so no request gets two replies. */
export class Calls {
  readonly all = new Set<Call>();
  private readonly requests = new Map<string | undefined, Call>();
  private readonly serverRequests = new Set<string>();

  constructor(
    private readonly output: Output,
    private readonly notice: (message: string) => void,
  ) {}

  open(message: Message, own = false): Call {
    const { kind, id } = message;
    const call: Call = new Call(message, own, () => {
      this.all.delete(call);
      if (kind === 'request') this.requests.delete(id);
    });
    this.all.add(call);
    if (kind === 'request') this.requests.set(id, call);
    if (kind === 'reply' && id !== undefined) this.serverRequests.delete(id);
    return call;
  }

  /** A message of the bridge's own, or a repeat of the host's. A request gets an id that the host cannot be using. */
  openOwn(message: Message): Call {
    return this.open(message.kind === 'request' ? withId(message, `"plugproof-${randomUUID()}"`) : message, true);
  }

  openOwnRequest(method: string, params?: JsonObject): Call {
    return this.openOwn(messageOf({ jsonrpc: '2.0', id: 0, method, params }));
  }

  find(id: string | undefined): Call | undefined {
    return this.requests.get(id);
  }

  answer(call: Call, reply: Message): void {
    if (call.over) return;
    call.finish(reply);
    if (!call.own) this.output.write(reply.bytes);
  }

  /** Takes a body or an event. `via` is the request on whose HTTP exchange it came. */
  receive(bytes: Buffer, via?: Call): void {
    for (const message of readMessages(bytes) ?? [undefined]) {
      if (!message || message.kind === 'invalid') this.notice('The server sent something that is not JSON-RPC');
      else if (message.kind === 'reply') this.receiveReply(message, via);
      else if (via?.passes?.(message) !== false) this.passOn(message);
    }
  }

  /** A new session numbers its requests afresh, so a late answer to an old one could be taken for another's. */
  withdrawServerRequests(): void {
    const ids = [...this.serverRequests];
    this.serverRequests.clear();
    for (const id of ids) this.output.write(cancellation(id, 'The session with the server ended'));
  }

  private receiveReply(reply: Message, via: Call | undefined): void {
    const id = via?.message.id;
    // Servers leave the id out of an error, round a large one, or turn a number into a string.
    const garbled = reply.id === undefined || (reply.id !== id && isSameId(reply.value.id, via?.message.value.id));
    const call = this.find(reply.id);
    if (via && id !== undefined && garbled) this.answer(via, withId(reply, id));
    else if (call) this.answer(call, reply);
  }

  private passOn(message: Message): void {
    if (message.id !== undefined && this.serverRequests.size < MAX_SERVER_REQUESTS) this.serverRequests.add(message.id);
    this.serverRequests.delete(cancelledId(message) ?? '');
    this.output.write(message.bytes);
  }
}

const isSameId = (given: unknown, asked: unknown): boolean => String(given) === String(asked);
