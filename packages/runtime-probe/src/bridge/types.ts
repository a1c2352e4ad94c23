import type { Readable, Writable } from 'node:stream';

export interface BridgeOptions {
  readonly signal?: AbortSignal;
  /** For connecting, and for a sandboxed server to begin listening. The host's requests have no limit. Default 60 s. */
  readonly timeoutMs?: number;
  /** Told, in one line without secrets, of what no reply can carry: a session opened again, a lost notification. */
  readonly onNotice?: (message: string) => void;
}

export interface Bridge {
  /** Takes JSON-RPC messages, one a line. What is written after the bridge is over is discarded. */
  readonly stdin: Writable;
  /** Gives the server's messages, one a line. It ends last, when the session has been ended and nothing is left open. */
  readonly stdout: Readable;
  /** Ends the bridge without waiting for replies. Safe to call again. */
  close(): Promise<void>;
}
