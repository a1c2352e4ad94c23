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

  async function post(body: string, signal?: AbortSignal): Promise<{ response: Response; text: string }> {
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      const response = await fetch(address, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
        body,
        // The prompt and the key go to the configured address and nowhere else.
        redirect: 'manual',
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      return { response, text: await boundedText(response) };
    } catch (error) {
      signal?.throwIfAborted();
      if (timeout.aborted) throw unavailable(`did not answer within ${timeoutMs / 1000} s`);
      const cause = (error as Error).cause ?? error;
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
      for (let tries = 1; ; tries++) {
        const { response, text } = await post(JSON.stringify({ model: name, messages, stream: false }), signal);
        const json: unknown = attempt(() => JSON.parse(text));
        const completion = response.ok ? completionOf(json) : undefined;
        if (completion) return completion;
        const wait = retryDelay(response, tries);
        if (wait === undefined) throw unavailable(complaint(response, json, text));
        await sleep(wait, undefined, { signal });
      }
    },
  };
}

async function boundedText(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > LIMITS.documentBytes)
      throw new Error(`its reply is over the limit of ${LIMITS.documentBytes / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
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

function retryDelay({ status, headers }: Response, tries: number): number | undefined {
  if (tries === TRIES || (status !== 429 && status < 500)) return undefined;
  const header = headers.get('retry-after') ?? '';
  const asked = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  if (Number.isNaN(asked)) return 1000 * tries;
  return asked > LONGEST_WAIT_MS ? undefined : Math.max(asked, 0);
}

function complaint({ ok, status }: Response, json: unknown, text: string): string {
  if (status >= 300 && status < 400) return `answered with a redirect (HTTP ${status}), which is not followed`;
  const said = [valueAt(json, '/error/message'), valueAt(json, '/error'), text].find(
    (each) => typeof each === 'string',
  );
  return `${ok ? 'did not send a chat completion' : `answered HTTP ${status}`}${said ? `: ${said}` : ''}`;
}
