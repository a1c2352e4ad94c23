import { lookup } from 'node:dns/promises';
import { type IncomingMessage, request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { type Duplex, pipeline, type Readable } from 'node:stream';
import { type AuditSink, PlugproofError } from '@plugproof/core';
import { allowsEndpoint } from '@plugproof/core/internal';
import type { Headers } from '../wire/transport.ts';
import { hostOf, isAddress, isLoopback, isPublic, portOf } from './addresses.ts';
import type { ConnectionPool } from './pool.ts';
import { whyUnreachable } from './unreachable.ts';

export interface GuardOptions {
  /** Sent to the first URL's origin and no other. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Further `HOST[:PORT]` that may be contacted. A private address must be named as such, or as `localhost`. */
  readonly allowHosts?: readonly string[];
  /** The user typed the first URL, so it may resolve to a private address. Default true. */
  readonly typed?: boolean;
  readonly audit?: AuditSink;
  /** In place of the system's resolver and of a TCP connection. */
  readonly resolve?: (host: string) => Promise<readonly string[]>;
  readonly dial?: (address: string, port: number) => Promise<Duplex>;
}

export interface HttpRequest {
  readonly method: string;
  readonly headers?: Headers;
  readonly body?: string | Buffer;
  /** Leave out the user's headers. */
  readonly anonymous?: boolean;
  readonly signal: AbortSignal;
  /** Told when the request is given to a connection. With a pool, the server cannot have seen it before that. */
  readonly onSent?: () => void;
}

export interface HttpResponse {
  /** After redirects. */
  readonly url: URL;
  readonly status: number;
  readonly stream: IncomingMessage;
  /** The stream's bytes, decompressed. Destroying either destroys both. */
  readonly body: Readable;
}

const REDIRECTS = 5;
const USUAL_HEADERS = { 'user-agent': 'plugproof', 'accept-encoding': 'identity' };

export function parseUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

/** Without credentials and query, which may be secret. */
export const shownUrl = (url: URL): string => `${url.origin}${url.pathname}`;

/** Makes HTTP requests that stay where the user agreed to go, whatever a server or its DNS records say. */
export class Guard {
  readonly home: URL;
  /** Without a pool, a name is looked up once, so it cannot pass as public and then turn private. */
  private readonly resolved = new Map<string, Promise<readonly string[]>>();
  /** With a pool, these are the names that may not turn private. */
  private readonly publicNames = new Set<string>();

  constructor(
    url: string,
    private readonly options: GuardOptions,
    /** For long use: connections are kept, and a name is looked up for each new one, since servers move. */
    private readonly pool?: ConnectionPool,
  ) {
    const home = parseUrl(url);
    if (!home) throw new PlugproofError('usage', 'The URL must be a valid http: or https: URL');
    for (const [name, value] of Object.entries(options.headers ?? {})) {
      if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && !/[^\t\x20-\x7e\x80-\xff]/.test(value)) continue;
      throw new PlugproofError('usage', `The header ${name} has a character that HTTP does not allow`);
    }
    this.home = home;
  }

  /** Throws `refused` for a place that was not agreed to, and `unavailable` when it cannot be reached. */
  async open(first: URL, sent: HttpRequest): Promise<HttpResponse> {
    let [url, current] = [first, sent];
    for (let hops = 0; hops <= REDIRECTS; hops++) {
      const stream = await this.send(url, current);
      const { statusCode: status = 0, headers } = stream;
      if (![301, 302, 303, 307, 308].includes(status) || !headers.location)
        return { url, status, stream, body: decompressed(stream) };
      // Reading an empty body to its end leaves the connection fit for the next request.
      if (this.pool && headers['content-length'] === '0') stream.resume();
      else stream.destroy();
      const next = parseUrl(headers.location, url);
      if (!next) throw new PlugproofError('refused', `${shownUrl(url)} redirects to something that is not an HTTP URL`);
      if (url.protocol === 'https:' && next.protocol === 'http:') {
        throw new PlugproofError('refused', `${shownUrl(url)} redirects to plain HTTP`);
      }
      if (status === 303) current = { ...current, method: 'GET', body: undefined };
      url = next;
    }
    throw new PlugproofError('unavailable', `${shownUrl(first)} redirects more than ${REDIRECTS} times`);
  }

  private async send(url: URL, sent: HttpRequest): Promise<IncomingMessage> {
    const { audit } = this.options;
    const event = { method: sent.method, url: shownUrl(url) };
    let response: IncomingMessage;
    try {
      const connect = async () => this.connect(url, await this.admit(url), sent.signal);
      const socket = await (this.pool?.take(url.origin, connect, sent.signal) ?? connect());
      response = await this.exchange(url, sent, socket);
      this.pool?.noteIdleLimit(socket, response);
    } catch (cause) {
      const refused = cause instanceof PlugproofError;
      if (!sent.signal.aborted) audit?.record(refused ? 'egress-blocked' : 'fetch', { ...event, outcome: 'failed' });
      if (refused) throw cause;
      throw new PlugproofError('unavailable', `${shownUrl(url)}: ${whyUnreachable(url, cause)}`, { cause });
    }
    audit?.record('fetch', { ...event, status: response.statusCode, outcome: 'ok' });
    return response;
  }

  /** The addresses that may be dialled for a URL. */
  private async admit(url: URL): Promise<readonly string[]> {
    const { allowHosts = [], typed = true, resolve = systemResolve } = this.options;
    const [host, port] = [hostOf(url), portOf(url)];
    const isHome = url.origin === this.home.origin;
    const listed = allowsEndpoint(allowHosts, host, port);
    const refuse = (what: string, allow: string) =>
      new PlugproofError('refused', `${what}, which was not asked for`, {
        hint: `Pass --allow-host ${allow} to go there.`,
      });
    if (!isHome && !listed) throw refuse(`The server leads to another origin, ${url.origin}`, url.host);

    if (this.pool || !this.resolved.has(host))
      this.resolved.set(host, isAddress(host) ? Promise.resolve([host]) : resolve(host));
    const addresses = (await this.resolved.get(host)) ?? [];
    const asked = (address: string) =>
      (isHome && typed && !this.publicNames.has(host)) ||
      allowsEndpoint(allowHosts, address, port) ||
      (listed && isLoopback(host) && isLoopback(address));
    const unasked = addresses.find((address) => !isPublic(address) && !asked(address));
    if (unasked) throw refuse(`${url.host} leads to the private address ${unasked}`, unasked);
    if (addresses.length > 0 && addresses.every(isPublic)) this.publicNames.add(host);
    return addresses;
  }

  private async connect(url: URL, addresses: readonly string[], signal: AbortSignal): Promise<Duplex> {
    const [host, port] = [hostOf(url), portOf(url)];
    const [first] = addresses;
    if (first === undefined) throw new Error('no such host');
    const tls = url.protocol === 'https:' ? await import('node:tls') : undefined;
    signal.throwIfAborted();
    const all = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
    const socket =
      (await this.options.dial?.(first, port)) ??
      connect({ host, port, autoSelectFamily: true, lookup: (_host, _options, done) => done(null, all) });
    return tls?.connect({ socket, host, servername: isAddress(host) ? undefined : host }) ?? socket;
  }

  private exchange(url: URL, { method, headers, body, anonymous, signal, onSent }: HttpRequest, socket: Duplex) {
    const isHome = url.origin === this.home.origin;
    const own = isHome && !anonymous ? this.credentials() : [];
    const session = isHome ? {} : { 'mcp-session-id': undefined };
    const usual = { ...USUAL_HEADERS, host: url.host, connection: this.pool && 'keep-alive' };
    const merged = { ...usual, ...Object.fromEntries(own), ...headers, ...session };
    return new Promise<IncomingMessage>((resolve, reject) => {
      socket.on('error', reject);
      try {
        const outgoing = request({
          method,
          path: `${url.pathname}${url.search}`,
          headers: Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== undefined)),
          createConnection: () => socket as Socket,
          signal,
        });
        let answered = false;
        outgoing.on('error', reject).on('response', (response) => {
          answered = true;
          // The reader of the body learns of an error by its early end.
          resolve(response.on('error', () => {}));
        });
        outgoing.on('close', () => {
          // The pool has its own listener, and one for each request would pile up.
          if (this.pool) socket.off('error', reject);
          if (!answered) reject(new Error('the connection was closed'));
        });
        outgoing.end(body);
        onSent?.();
      } catch (error) {
        socket.destroy();
        reject(error);
      }
    });
  }

  private credentials(): [string, string][] {
    const { username, password } = this.home;
    const given = Object.entries(this.options.headers ?? {}).map(([name, value]): [string, string] => [
      name.toLowerCase(),
      value,
    ]);
    if (!username && !password) return given;
    const pair = process.getBuiltinModule('node:querystring').unescape(`${username}:${password}`);
    return [['authorization', `Basic ${Buffer.from(pair).toString('base64')}`], ...given];
  }
}

const systemResolve = async (host: string) => (await lookup(host, { all: true })).map(({ address }) => address);

/** Some servers compress even when asked not to, which the hosts' HTTP clients take. */
function decompressed(stream: IncomingMessage): Readable {
  const encoding = stream.headers['content-encoding']?.toLowerCase() ?? '';
  if (!/^(?:gzip|deflate|br)$/.test(encoding)) return stream;
  const { constants, createBrotliDecompress, createUnzip } = process.getBuiltinModule('node:zlib');
  // With these, an empty body is no error.
  const decoder =
    encoding === 'br'
      ? createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })
      : createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
  return pipeline(stream, decoder, () => {});
}

/** The whole body, or undefined when it is longer than `limit`. */
export async function readBody({ body, url }: HttpResponse, limit: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > limit) return undefined;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new PlugproofError('unavailable', `${shownUrl(url)}: the reply was cut off`, { cause });
  }
  return Buffer.concat(chunks);
}

export const mediaType = ({ stream }: HttpResponse): string =>
  (stream.headers['content-type'] ?? '').replace(/;.*/, '').trim().toLowerCase();
