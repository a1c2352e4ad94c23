import { connect, isIP, type Socket } from 'node:net';
import type { LaunchAttempt } from '../backends/backend.ts';
import type { SocketMaker } from '../linux/socket-maker.ts';
import type { AddressBook, RelayEndpoint } from './address-book.ts';
import { permittedAddresses } from './guard.ts';

const MAX_CONNECTIONS = 256;
const FIRST_DATA_MS = 2000;

/** Tries the addresses as `net` tries those of a name. */
function dial(addresses: readonly string[], port: number): Socket {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  return connect({
    host: 'checked.invalid',
    port,
    allowHalfOpen: true,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_name, _options, answer) => setImmediate(() => answer(null, found)),
  });
}

/** Node 20's first `fetch` never settles if its connection ends before it has sent anything, so a client gets a moment to. */
function refuse(inside: Socket): void {
  const reset = () => inside.destroyed || inside.resetAndDestroy();
  if (inside.bytesRead > 0) reset();
  else {
    inside.once('data', reset).resume();
    setTimeout(reset, FIRST_DATA_MS).unref();
  }
}

/**
 * Listens inside the sandbox's network on each allowed endpoint, and carries the bytes out from here. The client sees
 * an ordinary TCP connection, so it needs no proxy settings, and its TLS runs end to end.
 */
export async function openEgress(book: AddressBook, maker: SocketMaker, attempt: LaunchAttempt): Promise<void> {
  const { allowed, recorder, cleanup } = attempt;
  const { lookup } = await import('node:dns/promises');
  const open = new Set<Socket>();
  const track = (socket: Socket) => {
    open.add(socket.on('close', () => open.delete(socket)).on('error', () => {}));
    return socket;
  };
  cleanup.add(() => {
    for (const socket of open) socket.destroy();
  });

  const relay = async ({ host, port }: RelayEndpoint, inside: Socket) => {
    if (open.size >= 2 * MAX_CONNECTIONS) return inside.destroy();
    track(inside).allowHalfOpen = true;
    const judge = recorder.network.attempt(host, port);
    const addresses = await permittedAddresses(host, port, allowed, (name) => lookup(name, { all: true })).catch(
      () => undefined,
    );
    // A name that does not resolve was not refused by us.
    judge(addresses?.length !== 0);
    if (inside.destroyed) return;
    if (!addresses?.length) return refuse(inside);
    const outside = track(dial(addresses, port));
    outside.on('error', () => refuse(inside.unpipe(outside)));
    inside.on('error', () => outside.destroy());
    return inside.pipe(outside).pipe(inside);
  };

  for (const endpoint of book.endpoints) {
    const server = await maker.listen(endpoint.address, endpoint.port);
    server.on('connection', (socket) => relay(endpoint, socket)).on('error', () => {});
    cleanup.add(() => server.close());
  }
}
