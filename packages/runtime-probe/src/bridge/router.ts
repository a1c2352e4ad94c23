import { PlugproofError } from '@plugproof/core';
import { CODES } from '../revisions.ts';
import { seconds } from '../run.ts';
import type { HttpEndpoint } from '../types.ts';
import { describeExit } from '../wire/stdio.ts';
import type { Call } from './call.ts';
import type { Context } from './context.ts';
import type { Intake } from './input.ts';
import { cancelledId, errorReply, type Message } from './message.ts';
import { Queue } from './queue.ts';
import { Refusal } from './refusal.ts';
import { isTemporary } from './remote.ts';
import { Session } from './session.ts';
import { Stateless, versionOf } from './stateless.ts';
import { within } from './waiting.ts';

/** A sandboxed server's exit is known a moment after its connection closes. */
const EXIT_MS = 250;

/** Sends each of the host's messages by the rules of its era, and turns a failure into a reply. */
export class Router implements Intake {
  private readonly session: Session;
  private readonly stateless: Stateless;
  private readonly requests = new Queue((call) => void this.run(call));
  /** Requests may be waiting for these answers, so they must not queue behind requests. */
  private readonly others = new Queue((call) => void this.run(call));

  constructor(
    private readonly context: Context,
    private readonly endpoint: HttpEndpoint,
  ) {
    this.session = new Session(context, endpoint.transport);
    this.stateless = new Stateless(context);
  }

  accept(message: Message): void {
    const { calls, closing, output } = this.context;
    if (closing.aborted || this.cancel(message)) return;
    if (message.kind !== 'request') this.others.add(calls.open(message));
    else if (!calls.find(message.id)) this.requests.add(calls.open(message));
    else output.write(errorReply(message.id, { code: CODES.invalidRequest, message: 'The id is in use' }).bytes);
  }

  async room(): Promise<void> {
    await Promise.all([this.requests.room(), this.others.room()]);
  }

  async close(reason: Error): Promise<void> {
    for (const call of [...this.context.calls.all]) this.fail(call, reason);
    await this.session.close();
  }

  /** Ends the request that a message cancels, and says whether that is all there is to do. */
  private cancel(message: Message): boolean {
    const id = cancelledId(message);
    if (id === undefined) return false;
    const call = this.context.calls.find(id);
    call?.abandon();
    // In the stateless revision, closing the request's stream is the cancellation.
    return this.isStateless(call?.message ?? message) || call?.sent === false;
  }

  private isStateless(message: Message): boolean {
    if (this.session.transport === 'sse') return false;
    if (versionOf(message) !== undefined) return message.method !== 'initialize';
    return message.kind === 'notification' && this.stateless.inUse && !this.session.inUse;
  }

  private async run(call: Call): Promise<void> {
    const { timeoutMs } = this.context;
    try {
      if (call.message.kind === 'request') await this.send(call);
      // Only a request has a host to give up on it.
      else if (
        (await within(
          this.send(call).then(() => true),
          timeoutMs,
        )) === undefined
      ) {
        throw new PlugproofError('limit', `no answer within ${seconds(timeoutMs)}`);
      }
      call.finish();
    } catch (error) {
      if (!call.over) this.fail(call, await this.causeOf(error));
    }
  }

  private async send(call: Call): Promise<void> {
    const { id, method } = call.message;
    if (this.isStateless(call.message)) return this.stateless.send(call);
    if (method !== 'server/discover' || this.session.transport !== 'sse') return this.session.send(call);
    // HTTP+SSE has no stateless revision, and some of its servers die of a method that they do not know.
    this.context.calls.answer(call, errorReply(id, { code: CODES.methodNotFound, message: 'Method not found' }));
  }

  private async causeOf(error: unknown): Promise<unknown> {
    const { exited } = this.endpoint;
    if (!exited || error instanceof Refusal || !isTemporary(error)) return error;
    const exit = await within(exited, EXIT_MS).catch(() => undefined);
    return exit ? new PlugproofError('unavailable', describeExit(exit)) : error;
  }

  private fail(call: Call, error: unknown): void {
    const { calls, notice, remote } = this.context;
    const { kind, id, method = 'An answer' } = call.message;
    if (call.over) return;
    if (kind !== 'request') notice(`${method} was not delivered: ${remote.explain(error)}`);
    else if (error instanceof Refusal) calls.answer(call, error.replyTo(id));
    else calls.answer(call, errorReply(id, { code: CODES.internal, message: remote.explain(error) }));
    call.abandon();
  }
}
