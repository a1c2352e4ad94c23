import { PlugproofError, reasonOf } from '@plugproof/core';
import { throwIfAborted } from '../../scratch.ts';
import type { ArtifactContext } from '../../types.ts';

export interface Question {
  readonly method?: 'GET' | 'HEAD' | 'POST';
  readonly accept?: string;
  readonly authorization?: string;
  readonly form?: URLSearchParams;
}

export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  /** Where it came from in the end. */
  readonly url: URL;
  readonly body: AsyncIterable<Uint8Array>;
  discard(): void;
}

const MAX_REDIRECTS = 5;
const SILENCE_SECONDS = 60;
const PROXY_HINT =
  'HTTPS_PROXY was not used. With Node 24, set NODE_USE_ENV_PROXY=1; or docker save the image and gate oci:./FILE.tar';

export const isLoopback = ({ hostname }: URL): boolean => /^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(hostname);

/** Some systems take these for this machine too. */
const mayBeLoopback = (url: URL): boolean =>
  isLoopback(url) || /(?:^|\.)localhost\.?$|^(?:0\.0\.0\.0|\[::\]|\[::ffff:7f\w\w:\w+\])$/.test(url.hostname);

/**
 * Why a registry may not send us to a URL, if it may not. Plain HTTP is for this machine only, and a registry
 * elsewhere has no business with this machine's services.
 */
export function whyNotFollowed(url: URL, registry: URL): string | undefined {
  if (mayBeLoopback(url) && !mayBeLoopback(registry)) return 'it is on this machine';
  if (url.username || url.password) return 'it holds a login';
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)) ? undefined : 'it is not HTTPS';
}

/** One request on behalf of a registry, with its redirects. Credentials go to the first origin and to no other. */
export async function request(start: URL, question: Question, registry: URL, io: ArtifactContext): Promise<Reply> {
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const refusal = whyNotFollowed(url, registry);
    if (refusal)
      throw new PlugproofError(
        'unavailable',
        `${registry.host} refers to ${url.protocol}//${url.host}, but ${refusal}`,
      );
    const { method, accept } = question;
    const reply = await send(url, url.origin === start.origin ? question : { method, accept }, io);
    const location = [301, 302, 303, 307, 308].includes(reply.status) ? reply.headers.get('location') : null;
    if (location === null || !URL.canParse(location, url.href)) return reply;
    reply.discard();
    url = new URL(location, url);
  }
  throw new PlugproofError('unavailable', `${registry.host} redirects more than ${MAX_REDIRECTS} times`);
}

async function send(url: URL, { method, accept, authorization, form }: Question, io: ArtifactContext): Promise<Reply> {
  const ending = new AbortController();
  const silence = setTimeout(
    () => ending.abort(new Error(`no answer for ${SILENCE_SECONDS} s`)),
    SILENCE_SECONDS * 1000,
  );
  const discard = () => {
    clearTimeout(silence);
    ending.abort();
  };
  const fail = (error: unknown): never => {
    discard();
    throwIfAborted(io);
    // `fetch` says only that it failed, and keeps the reason in `cause`.
    const cause = (error instanceof Error && error.cause) || error;
    const skipsProxy = (io.env.HTTPS_PROXY || io.env.https_proxy) && !io.env.NODE_USE_ENV_PROXY && !isLoopback(url);
    const hint = skipsProxy ? PROXY_HINT : undefined;
    throw new PlugproofError('unavailable', `${url.host}: ${reasonOf(cause) || 'it cannot be reached'}`, {
      cause,
      hint,
    });
  };
  const response = await fetch(url, {
    method,
    body: form,
    redirect: 'manual',
    // A digest is of the bytes as they are stored.
    headers: {
      'user-agent': 'plugproof',
      'accept-encoding': 'identity',
      ...(accept && { accept }),
      ...(authorization && { authorization }),
    },
    signal: AbortSignal.any([ending.signal, ...(io.signal ? [io.signal] : [])]),
  }).catch(fail);
  async function* body() {
    try {
      for await (const piece of response.body ?? []) {
        yield piece;
        silence.refresh();
      }
    } catch (error) {
      fail(error);
    } finally {
      discard();
    }
  }
  return { status: response.status, headers: response.headers, url, body: body(), discard };
}
