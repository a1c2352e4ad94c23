import { PlugproofError } from '@plugproof/core';
import { seconds } from '../run.ts';
import { asText } from '../values.ts';
import type { Context } from './context.ts';
import type { Link } from './link.ts';
import type { Message } from './message.ts';
import { within } from './waiting.ts';

const HANDSHAKE = ['initialize', 'notifications/initialized'];

/** What the host has told its session, which a new one must be told again. */
export class Replay {
  /** In the order in which they were first sent, so the handshake leads. */
  private readonly messages = new Map<string, Message>();

  constructor(private readonly context: Context) {}

  get isEmpty(): boolean {
    return !this.messages.has('initialize');
  }

  get isInitialized(): boolean {
    return this.messages.has('notifications/initialized');
  }

  /** Takes a message that the server has accepted. */
  note(message: Message): void {
    const { method = '', params } = message;
    if (method === 'initialize') this.messages.clear();
    if (HANDSHAKE.includes(method) || method === 'logging/setLevel') this.messages.set(method, message);
    else if (method === 'resources/subscribe') this.messages.set(`resource ${asText(params.uri)}`, message);
    else if (method === 'resources/unsubscribe') this.messages.delete(`resource ${asText(params.uri)}`);
  }

  /** Throws if the handshake fails. A session is still of use without one of its subscriptions. */
  async into(link: Link): Promise<void> {
    const { notice, remote } = this.context;
    for (const message of [...this.messages.values()]) {
      await this.repeat(message, link).catch((error) => {
        if (HANDSHAKE.includes(message.method ?? '') || link.lost) throw error;
        notice(`A setting was lost with the old session: ${remote.explain(error)}`);
      });
    }
  }

  private async repeat(message: Message, link: Link): Promise<void> {
    const { calls, closing, timeoutMs } = this.context;
    closing.throwIfAborted();
    const call = calls.openOwn(message);
    const fail = (what: string) => new PlugproofError('unavailable', `In a new session, ${message.method} ${what}`);
    try {
      const sent = link.send(call).then(() => true);
      if (!(await within(sent, timeoutMs))) throw fail(`got no answer within ${seconds(timeoutMs)}`);
      if (call.reply && !('result' in call.reply.value)) throw fail('was refused');
      call.finish();
    } catch (error) {
      call.abandon();
      throw error;
    }
  }
}
