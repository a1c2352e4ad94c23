// Node's fetch takes no proxy and no certificate from the environment, and uv takes both.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import querystring from 'node:querystring';
import { connect } from 'node:tls';
import type { ArtifactContext } from '../../types.ts';

type Env = ArtifactContext['env'];

export interface Client {
  readonly env: Env;
  readonly signal: AbortSignal;
  /** `USER:PASSWORD` for an address. It is asked again after each redirect. */
  loginFor(url: URL): string | undefined;
}

const MAX_REDIRECTS = 10;

export const loginIn = ({ username, password }: URL): string | undefined =>
  username || password ? querystring.unescape(`${username}:${password}`) : undefined;

const basic = (header: string, login?: string) =>
  login ? { [header]: `Basic ${Buffer.from(login).toString('base64')}` } : {};
const protocolOf = (url: URL) => (url.protocol === 'https:' ? https : http);

export function proxyFor({ protocol, hostname }: URL, env: Env): URL | undefined {
  const variable = (name: string) => env[`${name.toUpperCase()}_PROXY`] || env[`${name}_proxy`];
  const isExempt = (entry: string) => entry === '*' || `.${hostname}`.endsWith(`.${entry.replace(/^\./, '')}`);
  const address = variable(protocol.slice(0, -1)) || variable('all');
  if (!address || (variable('no') ?? '').match(/[^\s,]+/g)?.some(isExempt)) return undefined;
  return new URL(address.includes('://') ? address : `http://${address}`);
}

export async function get(start: URL, client: Client): Promise<{ url: URL; response: IncomingMessage }> {
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await send(url, client);
    const { statusCode = 0, headers } = response;
    if (statusCode < 300 || statusCode > 399 || !headers.location) return { url, response };
    response.destroy();
    url = new URL(headers.location, url);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

async function send(url: URL, { env, signal, loginFor }: Client): Promise<IncomingMessage> {
  const { origin, host, hostname, port, pathname, search } = url;
  const shared = { signal, ca: env.SSL_CERT_FILE ? readFileSync(env.SSL_CERT_FILE) : undefined };
  const headers = { host, accept: 'text/html, */*;q=0.1', ...basic('authorization', loginIn(url) ?? loginFor(url)) };
  const ask = async (to: URL, options: https.RequestOptions): Promise<IncomingMessage> =>
    (
      await once(protocolOf(to).get(to.origin, { ...shared, path: pathname + search, headers, ...options }), 'response')
    )[0];

  const proxy = proxyFor(url, env);
  if (!proxy) return ask(url, {});
  if (!/^https?:$/.test(proxy.protocol)) throw new Error('plugproof can use only an HTTP proxy');
  const toProxy = basic('proxy-authorization', loginIn(proxy));
  if (url.protocol === 'http:')
    return ask(proxy, { path: origin + pathname + search, headers: { ...headers, ...toProxy } });
  const path = `${hostname}:${port || 443}`;
  const tunnel = protocolOf(proxy).request(proxy.origin, { ...shared, method: 'CONNECT', path, headers: toProxy });
  const [{ statusCode }, socket] = await once(tunnel.setHeader('host', path).end(), 'connect');
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy answered ${statusCode}`);
  }
  const servername = isIP(hostname) ? undefined : hostname;
  return ask(url, { createConnection: () => connect({ socket, host: hostname, servername, ca: shared.ca }) });
}
