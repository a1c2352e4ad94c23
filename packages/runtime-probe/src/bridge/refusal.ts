import { LIMITS, nestsDeeper, redact, redactDeep, truncate } from '@plugproof/core';
import { type HttpResponse, mediaType, readBody, shownUrl } from '../http/guard.ts';
import { CODES } from '../revisions.ts';
import { objectOf, stringOf } from '../values.ts';
import { EVENT_STREAM } from '../wire/headers.ts';
import { errorReply, type Message, type RpcError, readMessages } from './message.ts';
import { within } from './waiting.ts';

const BODY_BYTES = 1024 * 1024;
const BODY_MS = 2500;
const QUOTED_LENGTH = 200;

/** A response that turns a request down. It holds no secret. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** The JSON-RPC error in its body. */
    readonly error?: RpcError,
    /** That body, if nothing in it had to be hidden. */
    private readonly body?: Message,
  ) {
    super(message);
  }

  get isAboutCredentials(): boolean {
    return this.status === 401 || this.status === 403;
  }

  /** The same request may succeed later. With 409, the server has not yet seen that an earlier stream is gone. */
  get isTemporary(): boolean {
    return [408, 409, 429].includes(this.status) || (this.status >= 500 && this.status !== 501);
  }

  /** The server's own code and data are kept, since a host finds out the era and the version from them. */
  replyTo(id: string | undefined): Message {
    if (this.body && this.body.id === id) return this.body;
    const { code = CODES.internal, data } = this.error ?? { data: { status: this.status } };
    return errorReply(id, { code, message: this.message, data });
  }
}

export async function readRefusal(response: HttpResponse, secrets: readonly string[]): Promise<Refusal> {
  const { status, url } = response;
  const body = await bodyOf(response);
  const answered = redact(`${shownUrl(url)} answered HTTP ${status}`, secrets);
  // Such a body is the likeliest to quote a key, or a piece of one that cannot be recognised.
  if (status === 401 || status === 403) return new Refusal(`The credentials were refused: ${answered}`, status);
  const saying = (text: string) => {
    const quoted = truncate(redact(text.slice(0, 8192), secrets), QUOTED_LENGTH).replace(/[\s\p{Cc}]+/gu, ' ');
    return quoted.trim() ? `${answered}: ${quoted.trim()}` : answered;
  };
  const [reply] = readMessages(body) ?? [];
  const { code, message, data } = objectOf(reply?.value.error);
  if (reply?.kind !== 'reply' || !Number.isInteger(code) || nestsDeeper(reply.value, LIMITS.nesting)) {
    return new Refusal(saying(body.toString()), status);
  }
  const error = redactDeep({ code: Number(code), message: stringOf(message) ?? '', data }, secrets);
  const isClean = JSON.stringify(redactDeep(reply.value, secrets)) === JSON.stringify(reply.value);
  return new Refusal(saying(error.message), status, error, isClean ? reply : undefined);
}

async function bodyOf(response: HttpResponse): Promise<Buffer> {
  const type = mediaType(response);
  const body = await within(readBody(response, BODY_BYTES), BODY_MS).catch(() => undefined);
  response.stream.destroy();
  if (!body || type === 'text/html') return Buffer.alloc(0);
  return type === EVENT_STREAM ? Buffer.from(/^data:(.*)/m.exec(body.toString())?.[1] ?? '') : body;
}

/** Whether it is one of the ways in which servers turn down a session that they do not know. */
export const mayMeanLost = (error: unknown): error is Refusal =>
  error instanceof Refusal && [400, 404].includes(error.status) && error.error?.code !== CODES.methodNotFound;
