import type { ProcessBehaviour } from '@plugproof/core/internal';
import type { UpstreamRoute } from '@plugproof/runner';
import type { Intercept, OutgoingConnection } from '@plugproof/sandbox-launch';
import { RequestLog } from './log.ts';
import type { Recorded } from './read-har.ts';
import type { Traffic } from './traffic.ts';
import { trustIn } from './trust.ts';
import type { Marker } from './types.ts';

/** Answers for the network of one sandbox, from outside it, and records what it is sent. */
export class StandIn {
  readonly log = new RequestLog();
  /** The recorded replies that this sandbox has had. */
  readonly replayed = new Set<Recorded>();

  constructor(
    readonly traffic: Traffic,
    readonly routes: readonly UpstreamRoute[],
    readonly markers: () => readonly Marker[],
  ) {}

  /** What the launcher needs. `online`: some host is allowed. */
  async intercept(online: boolean): Promise<Intercept> {
    const { authority, endpoints, loopback, readsAllowed } = this.traffic;
    return {
      ...(await trustIn(authority.certificate, online)),
      ports: endpoints.map(({ port }) => port),
      endpoints: loopback,
      takesAllowed: readsAllowed,
      onConnection: (connection) => this.accept(connection),
    };
  }

  async accept(connection: OutgoingConnection): Promise<void> {
    const phase = connection.phase();
    if (!this.log.admitsConnection(connection.host, connection.port, phase)) return void connection.socket.destroy();
    const { handle } = await import('./connection.ts');
    await handle(connection, phase, this);
  }

  /** Adds what the stand-in saw to what the launcher did. Call it once the sandbox has ended. */
  async complete(behaviour: ProcessBehaviour): Promise<ProcessBehaviour> {
    const { requests, unread, truncated } = await this.log.finish();
    return {
      ...behaviour,
      requests,
      ...(unread.length > 0 && { unread }),
      truncated: behaviour.truncated || truncated,
    };
  }
}
