// What the stand-in does with one connection. It is loaded with the first, so a program that makes none pays nothing.
import type { Socket } from 'node:net';
import { Readable, type Writable } from 'node:stream';
import type { UpstreamRequest } from '@plugproof/core';
import type { UpstreamRoute } from '@plugproof/runner';
import type { OutgoingConnection } from '@plugproof/sandbox-launch';
import { describeRequest } from './describe.ts';
import { forward } from './forward.ts';
import { type IncomingRequest, type OutgoingResponse, readBody, serve, sniff } from './listener.ts';
import type { RequestLog } from './log.ts';
import { endToEnd, headersFrom } from './message.ts';
import type { Recorded } from './read-har.ts';
import { REFUSAL_STATUS, REFUSAL_TEXT, refusal } from './refusal.ts';
import { replayedReply } from './replay.ts';
import { cannedReply } from './routes.ts';
import type { Traffic } from './traffic.ts';
import type { Marker, Received, Reply } from './types.ts';

/** What the connections of one sandbox share. */
interface StandInState {
  readonly log: RequestLog;
  readonly traffic: Traffic;
  readonly routes: readonly UpstreamRoute[];
  readonly markers: () => readonly Marker[];
  readonly replayed: Set<Recorded>;
}

const FIRST_BYTES_MS = 30_000;
/** On another port than the web's, an allowed host may be a database that speaks first. */
const SERVER_FIRST_MS = 1000;

/** Settles when its first request has been answered, or it has ended. */
export async function handle(connection: OutgoingConnection, firstPhase: string, standIn: StandInState): Promise<void> {
  const { socket, host, port, dial } = connection;
  const { log, traffic } = standIn;
  const protocol = await sniff(socket, dial && port !== 80 && port !== 443 ? SERVER_FIRST_MS : FIRST_BYTES_MS);
  if (!protocol && dial && !socket.destroyed) {
    log.relayed(host, port);
    return relay(socket, await dial());
  }
  if (!protocol || socket.destroyed) return void socket.destroy();
  let count = 0;
  return new Promise((resolve) => {
    socket.on('close', resolve);
    serve(socket, protocol, host, traffic.authority, {
      onOverflow: () => log.cutShort(),
      onRequest(incoming, response, secure) {
        if (!log.admitsRequest()) return void socket.destroy();
        // The handshake takes time, during which the phase that began the connection may have ended.
        const phase = count++ === 0 ? firstPhase : connection.phase();
        const receiving = receive(incoming, secure, connection, standIn);
        const answering = log.waitFor(receiving.then((received) => choose(received, phase, connection, standIn)));
        answering
          .then((send) => send(response))
          .catch(() => socket.destroy())
          .finally(resolve);
      },
    });
  });
}

function relay(inside: Socket, outside: Socket): void {
  outside.on('error', () => inside.destroy());
  inside.on('close', () => outside.destroy());
  inside.pipe(outside).pipe(inside);
}

async function receive(
  incoming: IncomingRequest,
  secure: boolean,
  { host, port }: OutgoingConnection,
  { log }: StandInState,
) {
  const { method = '', url = '' } = incoming;
  const headers = headersFrom(incoming.rawHeaders);
  const { body, whole } = await readBody(incoming, log.take);
  const target = url.startsWith('/') ? url : `/${url}`;
  return { request: { secure, host, port, method, target, headers, body }, whole };
}

/** Records the request, and gives what answers it: a route, else the recording, else an allowed host, else the refusal. */
function choose(
  { request, whole }: { request: Received; whole: boolean },
  phase: string,
  { dial }: OutgoingConnection,
  standIn: StandInState,
): (response: OutgoingResponse) => unknown {
  const { log, traffic, routes, markers, replayed } = standIn;
  const { recorded, secrets, values } = traffic;
  const note = (answer: UpstreamRequest['answer']) => {
    const described = describeRequest(request, { markers: markers(), secrets, values, take: log.take });
    log.add({ ...described, answer, phase });
  };
  const canned = cannedReply(routes, request);
  const reply = canned ?? replayedReply(recorded, request, replayed, secrets);
  if (!reply && dial && whole) {
    note('forwarded');
    return async (response) => passOn(request, await dial(), response, standIn);
  }
  note(canned ? 'canned' : reply ? 'replayed' : 'refused');
  const { body, ...head } = reply ?? refusal(request);
  return (response) => send(response, head, Readable.from([body]), body.length);
}

async function passOn(request: Received, socket: Socket, response: OutgoingResponse, { traffic, log }: StandInState) {
  response.on('close', () => socket.destroy());
  const { stream, ...head } = await forward(request, socket);
  // The client gets the reply as it comes, since a stream of events may never end.
  send(
    response,
    head,
    stream.on('error', () => response.destroy()),
  );
  if (!traffic.isRecording) return;
  const reading = readBody(stream, traffic.take);
  await log.waitFor(reading.then(({ body }) => traffic.keep({ request, reply: { ...head, body } })));
}

function send(response: OutgoingResponse, { status, headers }: Omit<Reply, 'body'>, body: Readable, length?: number) {
  response.statusCode = status;
  if (status === REFUSAL_STATUS && length !== undefined && !('stream' in response))
    response.statusMessage = REFUSAL_TEXT;
  for (const [name, value] of endToEnd(headers)) response.appendHeader(name, value);
  if (length !== undefined && status !== 204 && status !== 304) response.setHeader('content-length', length);
  body.pipe((response as Writable).on('error', () => {}));
}
