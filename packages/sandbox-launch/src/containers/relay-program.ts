// What runs in the relay container, and the frames that it exchanges with us over its standard streams.

/** A frame is its kind (1 byte), an id (4), the length of its body (4), and the body. */
export const HEADER = 9;

export const Frame = {
  /** Every listener is up. */
  ready: 0,
  /** A new connection. The body is the endpoint's place in the list, as text. */
  open: 1,
  data: 2,
  /** One `data` frame was passed on, so another may be sent. */
  taken: 3,
  end: 4,
  reset: 5,
  /** A DNS query or its answer. The id is the client's port. */
  dns: 6,
  /** A line from the watcher of refused connections. */
  refusal: 7,
} as const;

/** The `data` frames that a connection may have under way in each direction. A slow reader then holds up no other. */
export const WINDOW = 4;
export const MAX_CONNECTIONS = 256;

export interface RelaySettings {
  readonly endpoints: readonly { readonly address: string; readonly port: number }[];
  /** Runs first, and prints an empty line once the network is ready. */
  readonly perl: string | undefined;
  /** The user to become before anything from the sandbox is read. */
  readonly user: number;
}

/** For `node -e`, with the settings as its argument. It decides nothing, since it has no network but loopback itself. */
export const RELAY_PROGRAM = `
const { once } = require('node:events');
const { endpoints, perl, user } = JSON.parse(process.argv[1]);
const sockets = new Map(), dns = require('node:dgram').createSocket('udp4');
// process.stdout blocks on a pipe, and we would stop reading while it does.
const output = new (require('node:net').Socket)({ fd: 1, readable: false }).on('error', () => process.exit());
let lastId = 0, input = Buffer.alloc(0);

function send(kind, id, body = '') {
  const header = Buffer.alloc(${HEADER}, kind), bytes = Buffer.from(body);
  header.writeUInt32BE(id, 1);
  header.writeUInt32BE(bytes.length, 5);
  output.write(Buffer.concat([header, bytes]));
}
// Nothing else slows a flood of these.
let notes = 0;
function note(kind, id, body) {
  if (output.writableLength === 0) notes = 0;
  if (notes++ < 1024) send(kind, id, body);
}

function accept(socket, place) {
  if (sockets.size >= ${MAX_CONNECTIONS}) return socket.destroy();
  do lastId = (lastId + 1) >>> 0; while (sockets.has(lastId));
  const id = lastId;
  sockets.set(id, Object.assign(socket, { untaken: 0 }));
  send(${Frame.open}, id, String(place));
  socket.on('data', (chunk) => {
    send(${Frame.data}, id, chunk);
    if (++socket.untaken >= ${WINDOW}) socket.pause();
  });
  socket.on('end', () => send(${Frame.end}, id)).on('error', () => {});
  socket.on('close', (failed) => sockets.delete(id) && failed && send(${Frame.reset}, id));
}

function receive(kind, id, body) {
  if (kind === ${Frame.dns}) return dns.send(body, id, '127.0.0.1', () => {});
  const socket = sockets.get(id);
  if (!socket || socket.destroyed) return;
  if (kind === ${Frame.data}) socket.write(body, () => send(${Frame.taken}, id));
  if (kind === ${Frame.taken} && --socket.untaken < ${WINDOW}) socket.resume();
  if (kind === ${Frame.end}) socket.end();
  // A socket that is being shut down cannot be reset.
  if (kind === ${Frame.reset}) socket.writableEnded ? socket.destroy() : socket.resetAndDestroy();
}

process.stdin.on('end', () => process.exit()).on('data', (chunk) => {
  input = Buffer.concat([input, chunk]);
  for (let end; input.length >= ${HEADER} && input.length >= (end = ${HEADER} + input.readUInt32BE(5)); input = input.subarray(end))
    receive(input[0], input.readUInt32BE(1), input.subarray(${HEADER}, end));
});

(async () => {
  if (perl) {
    const { stdout } = require('node:child_process').spawn('perl', ['-e', perl]).on('error', () => {});
    const lines = require('node:readline').createInterface(stdout).on('line', (line) => line && note(${Frame.refusal}, 0, line));
    await Promise.race([once(lines, 'line'), once(stdout, 'close')]);
  }
  for (const [place, { address, port }] of endpoints.entries()) {
    const server = require('node:net').createServer({ allowHalfOpen: true, noDelay: true }, (socket) => accept(socket, place));
    await once(server.listen(port, address), 'listening');
    server.on('error', () => {});
  }
  await once(dns.bind(53, '127.0.0.1'), 'listening');
  dns.on('error', () => {}).on('message', (query, { port }) => note(${Frame.dns}, port, query.subarray(0, 512)));
  process.setgid(user);
  process.setuid(user);
  send(${Frame.ready}, 0);
})().catch((error) => {
  console.error(error.message);
  process.exit(1);
});`;
