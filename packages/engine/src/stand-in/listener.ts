// Reads HTTP from one connection, with or without TLS. Node's own parsers do the work, under our caps.
import http from 'node:http';
import http2 from 'node:http2';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import tls from 'node:tls';
import { systemCode } from '@plugproof/core';
import type { Authority } from './authority.ts';
import { CAPS } from './types.ts';

export type IncomingRequest = Readable & Pick<http.IncomingMessage, 'method' | 'url' | 'rawHeaders'>;
export type OutgoingResponse = http.ServerResponse | http2.Http2ServerResponse;

export interface Handlers {
  onRequest(request: IncomingRequest, response: OutgoingResponse, secure: boolean): void;
  /** A request was dropped unread, since its headers passed the cap. */
  onOverflow(): void;
}

type Protocol = 'tls' | 'http/1' | 'http/2';

const TLS_HANDSHAKE = 22;

/** Tells from the first bytes, which stay unread. Undefined for any other protocol, or if none come in time. */
export function sniff(socket: Socket, waitMs: number): Promise<Protocol | undefined> {
  return new Promise((resolve) => {
    const settle = (protocol?: Protocol) => {
      clearTimeout(timer);
      socket.off('readable', look).off('close', giveUp);
      resolve(protocol);
    };
    const giveUp = () => settle();
    const look = () => {
      const first: Buffer | null = socket.read();
      if (!first) return;
      socket.unshift(first);
      const text = first.toString('latin1', 0, 20);
      if (first[0] === TLS_HANDSHAKE) settle('tls');
      else settle(text.startsWith('PRI ') ? 'http/2' : /^[A-Z-]+(?: |$)/.test(text) ? 'http/1' : undefined);
    };
    const timer = setTimeout(giveUp, waitMs).unref();
    socket.on('readable', look).on('close', giveUp);
    if (socket.destroyed) giveUp();
  });
}

/** The servers never listen: each is made for this one connection, so that its handlers know whose it is. */
export function serve(socket: Socket, protocol: Protocol, host: string, authority: Authority, handlers: Handlers) {
  if (protocol !== 'tls') return serveHttp(socket, protocol, false, handlers);
  // Without `ca`, Node would load all its roots to check client certificates that are never asked for.
  const options = { ...authority.credentialsFor(host), ca: authority.certificate, ALPNProtocols: ['h2', 'http/1.1'] };
  tls
    .createServer(options, (secure) => {
      secure.on('error', () => socket.destroy());
      serveHttp(secure, secure.alpnProtocol === 'h2' ? 'http/2' : 'http/1', true, handlers);
    })
    .on('tlsClientError', () => socket.destroy())
    .emit('connection', socket);
}

function serveHttp(socket: Socket, protocol: Protocol, secure: boolean, handlers: Handlers): void {
  const onRequest = (request: IncomingRequest, response: OutgoingResponse) =>
    handlers.onRequest(request, response, secure);
  if (protocol === 'http/2') {
    const settings = { maxConcurrentStreams: CAPS.streams, maxHeaderListSize: CAPS.headerBytes };
    http2.createServer({ settings, maxHeaderListPairs: CAPS.headers }, onRequest).emit('connection', socket);
    return;
  }
  // A client that reuses a connection just as we close it would see an error, so it is left open.
  const options = { maxHeaderSize: CAPS.headerBytes, requireHostHeader: false, keepAliveTimeout: 0 };
  http
    .createServer(options, onRequest)
    .on('checkExpectation', onRequest)
    .on('clientError', (error) => {
      if (systemCode(error) === 'HPE_HEADER_OVERFLOW') handlers.onOverflow();
      socket.destroy();
    })
    .emit('connection', socket);
}

/** All of a body that arrives before it ends or is broken off. `take` says whether there is room for so many more bytes. */
export function readBody(
  stream: Readable,
  take: (bytes: number) => boolean,
): Promise<{ body: Buffer; whole: boolean }> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let [size, fits] = [0, true];
    const done = (ended: boolean) => resolve({ body: Buffer.concat(chunks.splice(0)), whole: ended && fits });
    stream
      .on('data', (chunk: Buffer) => {
        size += chunk.length;
        fits &&= take(size > CAPS.bodyBytes ? Number.POSITIVE_INFINITY : chunk.length);
        if (fits) chunks.push(chunk);
      })
      .on('end', () => done(true))
      .on('close', () => done(false))
      .on('error', () => done(false));
  });
}
