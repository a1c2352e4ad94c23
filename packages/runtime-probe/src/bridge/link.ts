import type { Call } from './call.ts';

/** One session of the revisions that have a handshake, over one of their two transports. */
export interface Link {
  /** The server no longer has the session. */
  readonly lost: boolean;
  /** Resolves when a request is over, or another message is delivered. A Refusal means that nothing was done. */
  send(call: Call): Promise<void>;
  /** Called after the handshake. Resolves when what the server says unasked can be heard. */
  listen(onLost: () => void): Promise<void>;
  /** Never rejects. */
  close(): Promise<void>;
}
