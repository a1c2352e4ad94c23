import http from 'node:http';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { endToEnd, headerOf, headersFrom } from './message.ts';
import type { Headers, Received } from './types.ts';

export interface Forwarded {
  readonly status: number;
  readonly headers: Headers;
  readonly stream: http.IncomingMessage;
}

/** Sends a request on to the real host, whose certificate is checked here since the client no longer can. */
export function forward(request: Received, socket: Socket): Promise<Forwarded> {
  const { secure, host, method, target, headers, body } = request;
  const sent = [
    ['host', headerOf(headers, 'host') || headerOf(headers, ':authority') || host],
    // A compressed reply would have to be unpacked again before secrets can be taken out of it.
    ...endToEnd(headers).filter(([name]) => name !== 'accept-encoding'),
    ...(body.length > 0 || /^(?:POST|PUT|PATCH)$/.test(method) ? [['content-length', String(body.length)]] : []),
    ['connection', 'close'],
  ];
  const createConnection = () =>
    secure ? tls.connect({ socket, host, ...(isIP(host) === 0 && { servername: host }) }) : socket;
  return new Promise((resolve, reject) => {
    http
      .request({ method, path: target, headers: sent.flat(), createConnection }, (stream) =>
        resolve({ status: stream.statusCode ?? 502, headers: headersFrom(stream.rawHeaders), stream }),
      )
      .on('error', reject)
      .on('close', () => reject(new Error('the host gave no reply')))
      .end(body);
  });
}
