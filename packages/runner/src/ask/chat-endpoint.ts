import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS, PlugproofError, reasonOf, redact, systemCode, truncate, valueAt } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import type { Completion, Model } from './model.ts';

export interface ChatEndpoint {
  /** The API's base, such as `http://127.0.0.1:8080/v1`. */
  readonly url: string;
  readonly name: string;
  readonly key?: string;
  /** For each request. Default 10 minutes, since a local model can be slow. */
  readonly timeoutMs?: number;
}

const TRIES = 3;
/** A local server answers 503 while it loads its model. These tries are spread over about five minutes. */
const TRIES_WHILE_LOADING = 35;
const LONGEST_WAIT_MS = 60_000;

/** A model behind an OpenAI-compatible chat completions API. Its failures are `unavailable`. */
export function chatModel({ url, name, key, timeoutMs = 600_000 }: ChatEndpoint): Model {
  const address = new URL(url);
  const base = address.pathname.replace(/\/+$/, '') || '/v1';
  address.pathname = base.endsWith('/chat/completions') ? base : `${base}/chat/completions`;
  const unavailable = (reason: string) =>
    new PlugproofError(
      'unavailable',
      `the model at ${address.origin} ${truncate(redact(reason, key ? [key] : []), 400)}`,
    );

  async function post(body: string, signal?: AbortSignal): Promise<Reply> {
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
      return await send(address, headers, body, signal ? AbortSignal.any([signal, timeout]) : timeout);
    } catch (cause) {
      signal?.throwIfAborted();
      if (timeout.aborted) throw unavailable(`did not answer within ${timeoutMs / 1000} s`);
      const isUntrusted = /SELF_SIGNED|UNABLE_TO_(?:VERIFY_LEAF|GET_ISSUER)/.test(systemCode(cause) ?? '');
      const isRemote = address.protocol === 'https:' && !/^(?:localhost|127\.[\d.]+|\[::1\])$/.test(address.hostname);
      const proxy = isRemote ? '; plugproof connects directly, and ignores HTTPS_PROXY' : '';
      const hint = isUntrusted ? '; to trust a private authority, set NODE_EXTRA_CA_CERTS' : proxy;
      throw unavailable(`gave no answer: ${reasonOf(cause)}${hint}`);
    }
  }

  return {
    name,
    async complete(messages, signal) {
      for (let tries = 1, waited = 0; ; tries++) {
        const reply = await post(JSON.stringify({ model: name, messages, stream: false }), signal);
        const json: unknown = attempt(() => JSON.parse(reply.text));
        const completion = reply.status < 300 ? completionOf(json) : undefined;
        if (completion) return completion;
        const wait = retryDelay(reply, tries);
        if (wait === undefined || waited + wait > timeoutMs) throw unavailable(complaint(reply, json));
        waited += wait;
        await sleep(wait, undefined, { signal });
      }
    },
  };
}

interface Reply {
  readonly status: number;
  readonly retryAfter?: string;
  readonly text: string;
}

/** Node's `fetch` gives up on a reply's headers after five minutes, so it is not used. No redirect is followed. */
async function send(address: URL, headers: Record<string, string>, body: string, signal: AbortSignal): Promise<Reply> {
  const { request } = await (address.protocol === 'https:' ? import('node:https') : import('node:http'));
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(address, { method: 'POST', headers, signal }, resolve).on('error', reject).end(body);
  });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > LIMITS.documentBytes)
      throw new Error(`its reply is over the limit of ${LIMITS.documentBytes / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  const retryAfter = response.headers['retry-after'];
  return { status: response.statusCode ?? 0, retryAfter, text: Buffer.concat(chunks).toString() };
}

function completionOf(json: unknown): Completion | undefined {
  if (!valueAt(json, '/choices/0/message')) return undefined;
  const content = valueAt(json, '/choices/0/message/content');
  const parts = Array.isArray(content) ? content.map((part) => valueAt(part, '/text')) : [content];
  const count = (name: string) => {
    const value = valueAt(json, `/usage/${name}`);
    return typeof value === 'number' ? value : undefined;
  };
  return {
    text: parts.filter((part) => typeof part === 'string').join(''),
    cutOff: valueAt(json, '/choices/0/finish_reason') === 'length',
    promptTokens: count('prompt_tokens'),
    completionTokens: count('completion_tokens'),
  };
}

function retryDelay({ status, retryAfter: header = '' }: Reply, tries: number): number | undefined {
  if (tries >= (status === 503 ? TRIES_WHILE_LOADING : TRIES) || (status !== 429 && status < 500)) return undefined;
  const asked = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  if (Number.isNaN(asked)) return 1000 * Math.min(tries, 10);
  return asked > LONGEST_WAIT_MS ? undefined : Math.max(asked, 0);
}

function complaint({ status, text }: Reply, json: unknown): string {
  if (status >= 300 && status < 400) return `answered with a redirect (HTTP ${status}), which is not followed`;
  const said = [valueAt(json, '/error/message'), valueAt(json, '/error'), text].find(
    (each) => typeof each === 'string',
  );
  return `${status < 300 ? 'did not send a chat completion' : `answered HTTP ${status}`}${said ? `: ${said}` : ''}`;
}
