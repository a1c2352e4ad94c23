import { decodeText, isObject, PlugproofError, readBounded, reasonOf, valueAt } from '@plugproof/core';
import { CAPS, type Reply } from './types.ts';

/** The version of what plugproof adds to HAR 1.2, which is that `[redacted]` in a request stands for any text. */
export const RECORDING_VERSION = 1;

/** One entry of a HAR file. */
export interface Recorded {
  readonly method: string;
  readonly url: string;
  /** Absent if the file does not say, and then any body matches. */
  readonly body?: string;
  readonly reply: Reply;
}

/** Reads a recording of ours, or a browser's or a proxy's. `label` is the name that the user knows it by. */
export function readHar(path: string, label: string): Recorded[] {
  const malformed = (cause: string) =>
    new PlugproofError('malformed', `${label}: ${cause}`, { hint: '--replay takes a HAR file, as --record writes.' });
  const { text } = decodeText(readBounded(path, 2 * CAPS.recordingBytes, label), label);
  let har: unknown;
  try {
    har = JSON.parse(text);
  } catch (error) {
    // The parser quotes the text around the fault, which in a browser's file may be a cookie.
    throw malformed(`not valid JSON${/ at position \d+/.exec(reasonOf(error))?.[0] ?? ''}`);
  }
  const entries = valueAt(har, '/log/entries');
  if (!Array.isArray(entries)) throw malformed('/log/entries must be a list');
  const version = valueAt(har, '/log/_formatVersion') ?? RECORDING_VERSION;
  if (version !== RECORDING_VERSION) throw malformed('it was recorded by a newer plugproof');
  return entries.flatMap((entry: unknown, index) =>
    entryOf(entry, (at, expected) => malformed(`/log/entries/${index}${at} must be ${expected}`)),
  );
}

function entryOf(entry: unknown, fault: (at: string, expected: string) => Error): Recorded[] {
  const textAt = (at: string) => {
    const value = valueAt(entry, at) ?? undefined;
    if (value === undefined || typeof value === 'string') return value;
    throw fault(at, 'a string');
  };
  const [method, url] = [textAt('/request/method'), textAt('/request/url')];
  const [status, headers = []] = [valueAt(entry, '/response/status'), valueAt(entry, '/response/headers')];
  if (!method) throw fault('/request/method', 'a method');
  if (!url || !/^[a-z][\w+.-]*:/i.test(url)) throw fault('/request/url', 'a URL');
  if (typeof status !== 'number' || !Number.isInteger(status) || status > 599)
    throw fault('/response/status', 'a status');
  if (!Array.isArray(headers)) throw fault('/response/headers', 'a list');
  // Browsers also list `data:` URLs, WebSockets, and requests that got no reply.
  if (status < 200 || !/^https?:\/\//.test(url)) return [];
  const pairs = headers.map((header: unknown, index) => {
    const { name, value } = isObject(header) ? header : ({} as Record<string, unknown>);
    if (typeof name === 'string' && typeof value === 'string') return [name.toLowerCase(), value] as const;
    throw fault(`/response/headers/${index}`, 'a name and a value');
  });
  // HAR holds a body decompressed, beside the header that said otherwise.
  const sendable = pairs.filter(
    ([name, value]) =>
      name !== 'content-encoding' && /^[\w!#$%&'*+.^`|~-]+$/.test(name) && !/[^\t -~\x80-\xff]/.test(value),
  );
  const encoding = textAt('/response/content/encoding') === 'base64' ? 'base64' : 'utf8';
  const body = Buffer.from(textAt('/response/content/text') ?? '', encoding);
  // A browser saves its cached copy under "not modified", and a server has no such copy.
  const reply = { status: status === 304 && body.length > 0 ? 200 : status, headers: sendable, body };
  return [
    { method: method.toUpperCase(), url: url.replace(/#.*/s, ''), body: textAt('/request/postData/text'), reply },
  ];
}
