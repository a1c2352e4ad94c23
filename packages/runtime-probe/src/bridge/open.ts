import { setMaxListeners } from 'node:events';
import type { Writable } from 'node:stream';
import { PlugproofError } from '@plugproof/core';
import { MAX_TIMER_MS } from '../run.ts';
import type { HttpEndpoint } from '../types.ts';
import { describeExit } from '../wire/stdio.ts';
import { Calls } from './calls.ts';
import type { Context } from './context.ts';
import { inputTo } from './input.ts';
import { Output } from './output.ts';
import { Remote } from './remote.ts';
import { Router } from './router.ts';
import type { Bridge, BridgeOptions } from './types.ts';
import { within } from './waiting.ts';

/** After stdin has ended, replies are awaited until none has come for this long. */
const GRACE_MS = 2000;
/** What a server wrote just before it exited may still be on its way. */
const LAST_WORDS_MS = 250;

export function openBridge(endpoint: HttpEndpoint, options: BridgeOptions): Bridge {
  if (options.signal?.aborted) throw new PlugproofError('aborted', 'The bridge was interrupted');
  const bridge = new HttpBridge(endpoint, options);
  return { stdin: bridge.stdin, stdout: bridge.context.output.stream, close: bridge.close };
}

/** Puts the parts together, and knows each way of ending. */
class HttpBridge {
  readonly stdin: Writable;
  readonly context: Context;
  private readonly router: Router;
  private readonly closing = new AbortController();
  private closed: Promise<void> | undefined;
  private lastNotice: string | undefined;

  constructor(
    endpoint: HttpEndpoint,
    private readonly options: BridgeOptions,
  ) {
    const timeoutMs = Math.min(options.timeoutMs ?? 60_000, MAX_TIMER_MS);
    const remote = new Remote(endpoint, timeoutMs, (reason) => this.lose(reason));
    const output = new Output();
    const { notice } = this;
    this.context = {
      remote,
      output,
      calls: new Calls(output, notice),
      timeoutMs,
      closing: this.closing.signal,
      notice,
    };
    this.router = new Router(this.context, endpoint);
    this.stdin = inputTo(this.router, output);

    setMaxListeners(0, this.closing.signal);
    options.signal?.addEventListener('abort', this.close);
    output.stream.once('close', this.close);
    // A destroyed stdin has ended too. Its error is the writer's to know of.
    this.stdin.on('error', () => {}).once('close', () => void this.drain(GRACE_MS).then(this.close));
    void endpoint.exited
      ?.then(describeExit, () => 'the server is gone')
      .then(async (exit) => {
        await this.drain(LAST_WORDS_MS);
        this.lose(new PlugproofError('unavailable', exit));
      });
  }

  readonly close = (): Promise<void> =>
    this.end(new PlugproofError('aborted', 'The connection to the server was closed'));

  /** A fault that repeats is told once, and one that closing causes is not told. */
  private readonly notice = (message: string): void => {
    if (this.closing.signal.aborted || message === this.lastNotice) return;
    this.lastNotice = message;
    this.options.onNotice?.(message);
  };

  private lose(reason: Error): void {
    this.notice(this.context.remote.explain(reason));
    void this.end(reason);
  }

  /** Waits for as long as calls keep ending. A subscription never would. */
  private async drain(quietMs: number): Promise<void> {
    const open = [...this.context.calls.all].filter(({ message }) => message.method !== 'subscriptions/listen');
    const all = Promise.all(open.map(({ done }) => done));
    const countOpen = () => open.filter(({ over }) => !over).length;
    for (let before = Number.POSITIVE_INFINITY; countOpen() < before && before > 0; ) {
      before = countOpen();
      await within(all, quietMs);
    }
  }

  private end(reason: Error): Promise<void> {
    this.closing.abort(reason);
    // Failing a request may call the host, which may call this again, so nothing is done before `closed` is set.
    this.closed ??= Promise.resolve().then(async () => {
      this.options.signal?.removeEventListener('abort', this.close);
      await this.router.close(reason);
      this.context.remote.close();
      this.context.output.end();
    });
    return this.closed;
  }
}
