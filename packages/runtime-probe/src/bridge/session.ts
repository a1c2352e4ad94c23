import { CODES } from '../revisions.ts';
import type { HttpEndpoint } from '../types.ts';
import type { Call } from './call.ts';
import type { Context } from './context.ts';
import type { Link } from './link.ts';
import { mayMeanLost, Refusal } from './refusal.ts';
import { Replay } from './replay.ts';
import { SseLink } from './sse-link.ts';
import { StreamableLink } from './streamable-link.ts';
import { Backoff } from './waiting.ts';

/** A server that refused `initialize` in JSON-RPC probably meant it, and its stream may never name an endpoint. */
const UNLIKELY_SSE_MS = 2500;

const succeeded = ({ message, reply }: Call): boolean => message.kind !== 'request' || 'result' in (reply?.value ?? {});

/** The host's one session, in the revisions that have a handshake. It outlasts the server's, which are its links. */
export class Session {
  private link: Link;
  /** The link whose handshake is under way. */
  private opening: Link | undefined;
  private reopening: Promise<void> | undefined;
  /** The last step of the handshake that the host has sent. Later messages wait for it. */
  private handshake: Promise<void> = Promise.resolve();
  private readonly replay: Replay;
  private readonly backoff = new Backoff();

  constructor(
    private readonly context: Context,
    public transport: HttpEndpoint['transport'],
  ) {
    this.link = this.newLink();
    this.replay = new Replay(context);
  }

  /** A handshake is under way or has succeeded. */
  get inUse(): boolean {
    return this.opening !== undefined || !this.replay.isEmpty;
  }

  send(call: Call): Promise<void> {
    const { kind, method } = call.message;
    // A server may wait for an answer before it ends the handshake, and an answer is of no use to a later session.
    if (kind === 'reply') return (this.opening ?? this.link).send(call);
    const sent = this.handshake.then(() => (method === 'initialize' ? this.initialize(call) : this.deliver(call)));
    if (method === 'initialize' || method === 'notifications/initialized') this.handshake = sent.catch(() => {});
    return sent;
  }

  async close(): Promise<void> {
    await Promise.all([this.link.close(), this.opening?.close()]);
  }

  private newLink(): Link {
    return this.transport === 'sse' ? new SseLink(this.context) : new StreamableLink(this.context);
  }

  private async initialize(call: Call): Promise<void> {
    await this.reopening?.catch(() => {});
    if (call.over) return;
    const greet = (link: Link) => link.send(call).then(() => succeeded(call));
    try {
      await this.open(this.newLink(), greet);
    } catch (error) {
      const link = await this.findSse(error);
      this.transport = 'sse';
      await this.open(link, greet);
    }
    if (succeeded(call)) this.replay.note(call.message);
  }

  /** A server of 2024 refuses the POST, and names an endpoint on a GET. Throws `refusal` when this is no such server. */
  private async findSse(refusal: unknown): Promise<Link> {
    if (this.transport || !(refusal instanceof Refusal) || ![400, 404, 405].includes(refusal.status)) throw refusal;
    if (refusal.error?.code === CODES.unsupportedVersion) throw refusal;
    const { timeoutMs } = this.context;
    const link = new SseLink(this.context);
    await link.connect(refusal.error ? Math.min(UNLIKELY_SSE_MS, timeoutMs) : timeoutMs).catch((error) => {
      // When the URL is simply wrong, the POST's answer says more than the GET's.
      throw error instanceof Refusal && error.isAboutCredentials && !refusal.error ? error : refusal;
    });
    return link;
  }

  /** The link takes the place of the present one if `greet` says that its handshake succeeded. */
  private async open(link: Link, greet: (link: Link) => Promise<boolean>): Promise<void> {
    let unused = link;
    this.opening = link;
    try {
      if (await greet(link)) [unused, this.link] = [this.link, link];
    } finally {
      if (this.opening === link) this.opening = undefined;
      void unused.close();
    }
  }

  private async deliver(call: Call): Promise<void> {
    if (call.over) return;
    if (this.link.lost) await this.reopen(this.link);
    const { link } = this;
    try {
      await link.send(call);
    } catch (error) {
      if (!link.lost || !mayMeanLost(error) || call.over) throw error;
      await this.reopen(link);
      await this.link.send(call);
    }
    if (succeeded(call)) this.replay.note(call.message);
    if (call.message.method === 'notifications/initialized') await this.listen(this.link);
  }

  /** All who find the same link lost share one new one. */
  private async reopen(lost: Link): Promise<void> {
    if (this.link !== lost) return this.reopening;
    this.reopening ??= this.replace().finally(() => {
      this.reopening = undefined;
    });
    await this.reopening;
  }

  private async replace(): Promise<void> {
    const { calls, closing, notice } = this.context;
    closing.throwIfAborted();
    calls.withdrawServerRequests();
    await this.open(this.newLink(), (link) => this.replay.into(link).then(() => true));
    if (!this.replay.isEmpty) notice('The server had ended the session, so a new one was opened');
    if (this.replay.isInitialized) await this.listen(this.link);
  }

  /** A host that only waits for notifications sends nothing, so a lost link is replaced without waiting for it to. */
  private listen(link: Link): Promise<void> {
    const { closing, notice, remote } = this.context;
    const keepTrying = async () => {
      while (this.link === link) {
        await this.backoff.pause(closing);
        if (this.opening) continue;
        await this.reopen(link).catch((error) => notice(`No new session could be opened: ${remote.explain(error)}`));
      }
    };
    // It rejects only when the bridge closes.
    return link.listen(() => void keepTrying().catch(() => {}));
  }
}
