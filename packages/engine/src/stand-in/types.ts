import type { CarriedData } from '@plugproof/core';

/** Text that tells where a piece of data came from. */
export interface Marker extends Pick<CarriedData, 'kind' | 'name'> {
  readonly text: string;
}

/** Names are in lower case. */
export type Headers = readonly (readonly [name: string, value: string])[];

/** A request as it arrived. All of it but `host`, `port` and `secure` is the confined program's to choose. */
export interface Received {
  readonly secure: boolean;
  readonly host: string;
  readonly port: number;
  readonly method: string;
  /** The path and the query. */
  readonly target: string;
  readonly headers: Headers;
  readonly body: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  readonly body: Buffer;
}

/** A request to an allowed host, and what that host answered. */
export interface Exchange {
  readonly request: Received;
  readonly reply: Reply;
}

const MiB = 2 ** 20;

/** The stand-in parses hostile input outside the sandbox. The counts and `totalBytes` are for one sandbox. */
export const CAPS = {
  headerBytes: 128 * 1024,
  headers: 256,
  /** One body, as it is sent and again when it is decompressed. */
  bodyBytes: 16 * MiB,
  totalBytes: 128 * MiB,
  streams: 100,
  connections: 5000,
  requests: 10_000,
  listed: 2000,
  /** Of one request's headers, of its query parameters and of its fields. */
  names: 200,
  recordingBytes: 128 * MiB,
} as const;
