import { headerOf } from './message.ts';
import type { Received, Reply } from './types.ts';

/**
 * Clients retry 408, 409, 429 and 5xx, and Octokit nearly all others too. They take 401 and 403 for a bad key, 400 and
 * 422 for bad arguments, and 404 and 410 for an answer. That leaves 451, which says that something in between blocks it.
 */
export const REFUSAL_STATUS = 451;
export const REFUSAL_TEXT = 'No network in the plugproof sandbox';

/** The stand-in's default answer. Only an API's client gets a body, since a download may be piped to a shell. */
export function refusal({ headers }: Received): Reply {
  const speaksJson = /json/i.test(headerOf(headers, 'accept') + headerOf(headers, 'content-type'));
  const error = { message: REFUSAL_TEXT, error: { message: REFUSAL_TEXT } };
  return {
    status: REFUSAL_STATUS,
    headers: [['content-type', speaksJson ? 'application/json' : 'text/plain']],
    body: Buffer.from(speaksJson ? JSON.stringify(error) : ''),
  };
}
