import { isDeepStrictEqual } from 'node:util';
import { LIMITS } from '@plugproof/core';
import { CODES, META, MODERN } from '../revisions.ts';
import { objectOf, stringOf } from '../values.ts';
import { statelessHeaders } from '../wire/headers.ts';
import type { Call } from './call.ts';
import type { Context } from './context.ts';
import { cancelledId, type Message } from './message.ts';
import { Refusal } from './refusal.ts';
import { isTemporary } from './remote.ts';
import { endedEarly, readResponse } from './responses.ts';
import { ToolHeaders } from './tool-headers.ts';
import { Backoff } from './waiting.ts';

/** The version that a message of the stateless revision names. */
export const versionOf = ({ params }: Message): string | undefined => stringOf(objectOf(params._meta)[META.version]);

/** Streamable HTTP of 2026-07-28: each request stands alone, and repeats some of its body in headers. */
export class Stateless {
  /** The host has sent such a message. */
  inUse = false;
  /** For a notification, which need not name one. */
  private version: string = MODERN;
  private readonly toolHeaders = new ToolHeaders();

  constructor(private readonly context: Context) {}

  async send(call: Call): Promise<void> {
    const { kind, method } = call.message;
    this.inUse = true;
    this.version = versionOf(call.message) ?? this.version;
    if (method === 'tools/list') call.onReply = (reply) => this.toolHeaders.learn(reply);
    if (kind !== 'request') return this.post(call);
    if (method === 'subscriptions/listen') await call.during(this.listen(call));
    else await call.during(method === 'tools/call' ? this.callTool(call) : this.post(call));
    if (!call.over) throw endedEarly(this.context);
  }

  private async post(call: Call): Promise<void> {
    const { message } = call;
    const standard = statelessHeaders(versionOf(message) ?? this.version, message.method, message.params);
    const response = await this.context.remote.post(call, { ...standard, ...this.toolHeaders.for(message) });
    await readResponse(this.context, call, response);
  }

  /** A host may call a tool from a list that it has kept, so the headers may be unknown or out of date. */
  private async callTool(call: Call): Promise<void> {
    const sent = this.toolHeaders.for(call.message);
    try {
      await this.post(call);
    } catch (error) {
      if (!(error instanceof Refusal) || error.error?.code !== CODES.headerMismatch) throw error;
      await this.listTools(call).catch(() => {});
      if (isDeepStrictEqual(sent, this.toolHeaders.for(call.message))) throw error;
      await this.post(call);
    }
  }

  private async listTools(waiting: Call): Promise<void> {
    const given = objectOf(waiting.message.params._meta);
    const _meta = Object.fromEntries(
      [META.version, META.capabilities, META.clientInfo].map((key) => [key, given[key]]),
    );
    const cursors = new Set<string | undefined>();
    for (let cursor: string | undefined; !waiting.over && !cursors.has(cursor) && cursors.size < LIMITS.pages; ) {
      cursors.add(cursor);
      const page = this.context.calls.openOwnRequest('tools/list', { _meta, cursor });
      try {
        await Promise.race([this.send(page), waiting.done]);
      } finally {
        if (!page.over) page.abandon();
      }
      cursor = stringOf(objectOf(page.reply?.value.result).nextCursor);
    }
  }

  /** Over stdio a subscription lasts as long as the process, so a host does not expect to renew one that a proxy cut. */
  private async listen(call: Call): Promise<void> {
    const backoff = new Backoff();
    let [acknowledged, cancelled] = [false, false];
    call.passes = (message) => {
      cancelled ||= cancelledId(message) === call.message.id;
      if (message.method !== 'notifications/subscriptions/acknowledged') return true;
      const isFirst = !acknowledged;
      acknowledged = true;
      if (!isFirst) this.context.notice('A subscription was cut off and has been renewed');
      return isFirst;
    };
    for (;;) {
      await this.post(call).catch((error) => {
        if (!acknowledged || !isTemporary(error)) throw error;
      });
      if (call.over || cancelled || !acknowledged) return;
      await backoff.pause(call.signal);
    }
  }
}
