import { PlugproofError } from '@plugproof/core';
import { parseUrl } from '../http/guard.ts';
import { seconds } from '../run.ts';
import type { Call } from './call.ts';
import type { Context } from './context.ts';
import type { Link } from './link.ts';
import { Refusal } from './refusal.ts';
import { discard, endedEarly, readEvents } from './responses.ts';
import { within } from './waiting.ts';

/** HTTP+SSE of 2024-11-05: messages are posted to the URL that a stream names, and all replies come on that stream. */
export class SseLink implements Link {
  lost = false;
  private target: Promise<URL> | undefined;
  private onLost: (() => void) | undefined;
  /** Fails a request that waits for its reply. */
  private readonly waiting = new Set<(reason: unknown) => void>();
  private readonly closed = new AbortController();

  constructor(private readonly context: Context) {}

  /** The URL to post to. */
  connect(waitMs = this.context.timeoutMs): Promise<URL> {
    this.target ??= within(this.openStream(), waitMs).then((url) => {
      if (url) return url;
      void this.close();
      const message = `${this.context.remote.name} named no endpoint within ${seconds(waitMs)}`;
      throw new PlugproofError('unavailable', message);
    });
    return this.target;
  }

  async send(call: Call): Promise<void> {
    const url = await this.connect();
    try {
      await call.during(this.context.remote.post(call, { accept: undefined }, url).then(discard));
    } catch (error) {
      if (error instanceof Refusal && error.status === 404) this.lost = true;
      throw error;
    }
    if (call.message.kind !== 'request' || call.over) return;
    if (this.closed.signal.aborted) throw endedEarly(this.context);
    await new Promise<void>((resolve, reject) => {
      this.waiting.add(reject);
      void call.done.then(() => {
        this.waiting.delete(reject);
        resolve();
      });
    });
  }

  async listen(onLost: () => void): Promise<void> {
    this.onLost = onLost;
    if (this.lost) onLost();
  }

  async close(): Promise<void> {
    this.lost = true;
    this.closed.abort();
  }

  private openStream(): Promise<URL> {
    return new Promise((resolve, reject) => {
      void this.readStream(resolve)
        .then(() => endedEarly(this.context))
        .catch((error: unknown) => error)
        .then((reason) => {
          void this.close();
          for (const fail of [reject, ...this.waiting]) fail(reason);
          this.onLost?.();
        });
    });
  }

  /** A message that is too long ends the stream, since there is no telling which request will now get no reply. */
  private async readStream(onEndpoint: (url: URL) => void): Promise<void> {
    const response = await this.context.remote.getEvents({}, this.closed.signal);
    await readEvents(this.context, response, {
      onOtherEvent({ type, data }) {
        if (type !== 'endpoint') return;
        const url = parseUrl(data.toString(), response.url);
        if (!url) throw new PlugproofError('malformed', 'The endpoint event holds no HTTP URL');
        onEndpoint(url);
      },
    });
  }
}
