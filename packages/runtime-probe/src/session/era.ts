import type { Severity } from '@plugproof/core';
import type { CheckId } from '../catalog.ts';
import type { Ledger } from '../ledger.ts';
import type { Peer } from '../wire/peer.ts';
import type { Reply } from '../wire/transport.ts';
import type { Session } from './session.ts';

/** One experiment on a server. */
export interface Trial {
  readonly check: CheckId;
  /** What it sends that a server might not expect, and how bad it is to die of it. */
  readonly provokes?: { readonly with: string; readonly severity: Severity };
  run(session: Session, era: Era): Promise<void>;
}

/** A server in one of its eras, ready to be examined. */
export interface Era {
  /** Replaced when the server has to be started again. */
  session: Session;
  /** A fresh connection with no handshake. Absent for a bare pair of streams. */
  readonly connect?: (ledger: Ledger) => Promise<Peer>;
  /** The server crashed or stopped answering on unexpected input, so it is sent no more such input. */
  fragile?: boolean;
  /** The check whose trial ended it. */
  diedOf?: CheckId;
  /** The answer to an unknown version, sent as the first request of its process. */
  readonly toUnknownVersion?: Reply;
  /** The first page of tools, as another process gave it. */
  readonly toolsElsewhere?: Reply;
  /** The transport's own trials, and its checks that end the session. */
  readonly trials?: readonly Trial[];
  secondClient?(era: Era): Promise<void>;
  finish?(session: Session): Promise<void>;
}

/** Yields the eras of a server one at a time. The next is opened only when the last has been examined. */
export type Eras = AsyncGenerator<Era, void>;
