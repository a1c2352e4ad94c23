import { isUtf8 } from 'node:buffer';
import { STATUS_CODES } from 'node:http';
import { REDACTED, redact } from '@plugproof/core';
import type { Context } from '../context.ts';
import { queryFields } from './fields.ts';
import { decodedBody, endToEnd, headerOf, splitQuery, urlOf } from './message.ts';
import { RECORDING_VERSION } from './read-har.ts';
import { holdsCredential, namedCredentials, withoutSecrets } from './scrub.ts';
import type { Exchange, Headers, Reply } from './types.ts';

/** A shorter value under a credential's name may be a word, which must not vanish from all the other text. */
const SHORTEST_TOKEN = 16;

/** The text of a HAR 1.2 file, without the given secrets and without any credential that the traffic itself shows. */
export function harOf(
  exchanges: readonly Exchange[],
  given: readonly string[],
  context: Pick<Context, 'version' | 'now'>,
) {
  const learnt = exchanges.flatMap(credentialsIn).filter(({ length }) => length >= SHORTEST_TOKEN);
  const secrets = [...new Set([...given, ...learnt])];
  const startedDateTime = context.now().toISOString();
  const log = {
    version: '1.2',
    _formatVersion: RECORDING_VERSION,
    creator: { name: 'plugproof', version: context.version },
    entries: exchanges.map((exchange) => ({ startedDateTime, ...entryOf(exchange, secrets) })),
  };
  return `${JSON.stringify({ log }, null, 2)}\n`;
}

/** A token that an API hands out is a secret too, wherever it turns up later. */
function credentialsIn({ request, reply }: Exchange): string[] {
  const inHeaders = [...request.headers, ...reply.headers].flatMap(([name, value]) => {
    if (!holdsCredential(name)) return [];
    if (!name.endsWith('cookie')) return value.replace(/^\w+ /, '');
    const cookies = value.split(';', name === 'cookie' ? undefined : 1);
    return cookies.map((cookie) => cookie.slice(cookie.indexOf('=') + 1));
  });
  const texts = [request.target, String(decodedBody(request) ?? ''), String(decodedBody(reply) ?? '')];
  return [...inHeaders, ...texts.flatMap(namedCredentials)];
}

function entryOf({ request, reply }: Exchange, secrets: readonly string[]) {
  const url = withoutSecrets(urlOf(request), secrets);
  const sent = decodedBody(request);
  const message = (headers: Headers) => ({
    httpVersion: 'HTTP/1.1',
    cookies: [],
    headers: endToEnd(headers)
      .filter(([name]) => name !== 'content-encoding')
      .map(([name, value]) => ({
        name: redact(name, secrets),
        value: holdsCredential(name) ? REDACTED : withoutSecrets(value, secrets),
      })),
    headersSize: -1,
    bodySize: -1,
  });
  const mimeType = redact(headerOf(request.headers, 'content-type'), secrets);
  return {
    time: 0,
    request: {
      method: request.method,
      url,
      ...message(request.headers),
      queryString: queryFields(splitQuery(url)[1]).map(([name, value]) => ({ name, value })),
      ...(sent?.length && isUtf8(sent) ? { postData: { mimeType, text: withoutSecrets(String(sent), secrets) } } : {}),
    },
    response: {
      status: reply.status,
      statusText: STATUS_CODES[reply.status] ?? '',
      ...message(reply.headers),
      content: contentOf(reply, secrets),
      redirectURL: '',
    },
    cache: {},
    timings: { send: 0, wait: 0, receive: 0 },
  };
}

function contentOf(reply: Reply, secrets: readonly string[]) {
  const mimeType = redact(headerOf(reply.headers, 'content-type'), secrets);
  const body = decodedBody(reply);
  if (body && isUtf8(body)) {
    const text = withoutSecrets(String(body), secrets);
    return { size: Buffer.byteLength(text), mimeType, text };
  }
  const bytes = body?.toString('latin1');
  return body && bytes === redact(bytes ?? '', secrets)
    ? { size: body.length, mimeType, text: body.toString('base64'), encoding: 'base64' }
    : { size: 0, mimeType, comment: 'Left out, since secrets could not be removed from it.' };
}
