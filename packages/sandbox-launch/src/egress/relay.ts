import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import type { LaunchAttempt } from '../backends/backend.ts';
import type { RelayEndpoint } from './address-book.ts';
import { type Connections, type InsideConnection, refuse } from './connections.ts';
import { permittedAddresses } from './guard.ts';

const KEEP_ALIVE_MS = 60_000;
const HALF_CLOSED_MS = 300_000;

/** Tries the addresses as `net` tries those of a name. */
function connectToAny(addresses: readonly string[], port: number): Socket {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  return connect({
    host: 'checked.invalid',
    port,
    allowHalfOpen: true,
    noDelay: true,
    // The client's own probes reach only us, so they would never find that the host is gone.
    keepAlive: true,
    keepAliveInitialDelay: KEEP_ALIVE_MS,
    autoSelectFamily: true,
    lookup: (_name, _options, answer) => setImmediate(() => answer(null, found)),
  });
}

/** Records a connection to an allowed endpoint, and returns what connects to the real host, through the address guard. */
export function dialler(
  { host, port }: RelayEndpoint,
  connections: Connections,
  { allowed, recorder, tellBlocked }: LaunchAttempt,
) {
  const judge = recorder.network.attempt(host, port);
  return async (): Promise<Socket> => {
    const { lookup } = await import('node:dns/promises');
    // A name that does not resolve throws here, and so is not listed as refused by us.
    const addresses = await permittedAddresses(host, port, allowed, (name) => lookup(name, { all: true }));
    judge(addresses.length > 0);
    if (addresses.length === 0) {
      tellBlocked(host, port);
      throw Object.assign(new Error(`${host} has no address that is public or allowed`), { code: 'ECONNREFUSED' });
    }
    const outside = connections.track(connectToAny(addresses, port));
    await once(outside, 'connect');
    return outside;
  };
}

/** The client sees an ordinary TCP connection, so it needs no proxy settings, and its TLS runs end to end. */
export async function relay(inside: InsideConnection, dial: () => Promise<Socket>): Promise<void> {
  inside.allowHalfOpen = true;
  const outside = await dial().catch(() => refuse(inside));
  if (!outside) return;
  if (inside.destroyed) return void outside.destroy();
  outside.on('error', () => refuse(inside.unpipe(outside)));
  inside.on('error', () => outside.destroy());
  // One that a side has closed and the other forgets would hold its place under the cap for good.
  const expire = () => outside.setTimeout(HALF_CLOSED_MS);
  outside.on('timeout', () => {
    outside.destroy();
    inside.destroy();
  });
  inside.once('end', expire).pipe(outside).once('end', expire).pipe(inside);
}
