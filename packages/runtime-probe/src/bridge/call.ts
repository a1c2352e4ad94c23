import type { Message } from './message.ts';

/** How long a stream may stay open after its reply. If it ends by itself, its connection can be used again. */
const LINGER_MS = 100;

/** One message on its way to the server. It is over when it is answered, given up or, if it needs no reply, delivered. */
export class Call {
  over = false;
  /** The server may have seen it. */
  sent = false;
  reply: Message | undefined;
  /** Sees the reply before the host does. */
  onReply: ((reply: Message) => void) | undefined;
  /** Sees each other message on the call's own stream, and says whether the host is to get it. */
  passes: ((message: Message) => boolean) | undefined;
  readonly done: Promise<undefined>;
  private resolve: ((nothing: undefined) => void) | undefined;
  private readonly controller = new AbortController();

  constructor(
    readonly message: Message,
    /** The bridge made it, so the host is not to get its reply. */
    readonly own: boolean,
    private readonly onOver: () => void,
  ) {
    this.done = new Promise((resolve) => {
      this.resolve = resolve;
    });
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  finish(reply?: Message): void {
    if (this.over) return;
    this.over = true;
    this.reply = reply;
    this.onOver();
    if (reply) this.onReply?.(reply);
    this.resolve?.(undefined);
  }

  /** Ends it without a reply, and closes its HTTP exchange. */
  abandon(): void {
    this.finish();
    this.controller.abort();
  }

  /** Waits for an HTTP exchange, but no longer than for the reply, since not every server ends its stream then. */
  async during(exchange: Promise<void>): Promise<void> {
    await Promise.race([exchange, this.done]);
    if (!this.over) return;
    const timer = setTimeout(() => this.controller.abort(), LINGER_MS).unref();
    const stop = () => clearTimeout(timer);
    exchange.then(stop, stop);
  }
}
