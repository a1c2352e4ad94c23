import type { IncomingHttpHeaders } from 'node:http';
import { LIMITS, PlugproofError } from '@plugproof/core';
import { seconds } from '../run.ts';
import type { GuardOptions } from './guard.ts';

export interface FetchOptions extends GuardOptions {
  /** Default 16 MiB. */
  readonly maxBytes?: number;
  /** For the whole of it. Default 60 s. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

export interface Fetched {
  /** After redirects. */
  readonly url: string;
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/**
 * A GET that never leaves the URL's origin or reaches a private address unasked: each redirect is checked again, after
 * resolving. Throws a PlugproofError: `usage`, `refused`, `unavailable`, `limit` or `aborted`.
 */
export async function guardedFetch(url: string, options: FetchOptions = {}): Promise<Fetched> {
  const { maxBytes = LIMITS.documentBytes, timeoutMs = 60_000 } = options;
  // This function is in the package's entry, and a stdio probe must not load Node's HTTP stack through it.
  const { Guard, readBody, shownUrl } = await import('./guard.ts');
  const { proxyHint } = await import('./unreachable.ts');
  const guard = new Guard(url, options);
  const name = shownUrl(guard.home);
  const controller = new AbortController();
  const { signal } = controller;
  const stopped = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  const abort = () => controller.abort(new PlugproofError('aborted', `${name}: interrupted`));
  const late = () =>
    controller.abort(
      new PlugproofError('unavailable', `${name}: no answer within ${seconds(timeoutMs)}${proxyHint(guard.home)}`),
    );
  const timer = setTimeout(late, timeoutMs);
  options.signal?.addEventListener('abort', abort);
  if (options.signal?.aborted) abort();

  const get = async (): Promise<Fetched> => {
    const response = await guard.open(guard.home, { method: 'GET', signal });
    const body = await readBody(response, maxBytes);
    if (!body) throw new PlugproofError('limit', `${name}: larger than the limit of ${maxBytes} bytes`);
    return { url: response.url.href, status: response.status, headers: response.stream.headers, body };
  };
  try {
    return await Promise.race([stopped, get()]);
  } finally {
    clearTimeout(timer);
    options.signal?.removeEventListener('abort', abort);
  }
}
