import { REDACTED } from '@plugproof/core';
import { decodedBody, urlOf } from './message.ts';
import type { Recorded } from './read-har.ts';
import { withoutSecrets } from './scrub.ts';
import type { Received, Reply } from './types.ts';
import { fitsPieces } from './wildcard.ts';

/** What a client makes anew for each request: a UUID, the time, and the boundary between a form's parts. */
const FRESH =
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|20\d\d-\d\d-\d\d(?:T[\d:.%A]{5,30}Z?)?|(?<!\d)1[7-9]\d{8}(?:\d{3})?(?!\d)|^--[\w-]{16,70}/gim;

const asSent = (text: string) => text;
const withoutFreshParts = (text: string) => text.replace(FRESH, '*');

/**
 * The recorded reply to the same method, URL and body. A request that was recorded several times gets its replies in
 * their order, and then the last one again. `used` is those that have been given.
 */
export function replayedReply(
  recorded: readonly Recorded[],
  request: Received,
  used: Set<Recorded>,
  secrets: readonly string[],
): Reply | undefined {
  const candidates = recorded.filter(({ method }) => method === request.method);
  if (candidates.length === 0) return undefined;
  for (const normalize of [asSent, withoutFreshParts]) {
    // A browser's file has its secrets in place. Ours has a gap, which any key fills.
    const matcher = (sent: string) => {
      const forms = [sent, withoutSecrets(sent, secrets)].map(normalize);
      return (kept: string) => forms.some((form) => fitsPieces(form, normalize(kept).split(REDACTED)));
    };
    const isUrl = matcher(urlOf(request));
    const atUrl = candidates.filter(({ url }) => isUrl(url));
    if (atUrl.length === 0) continue;
    const isBody = matcher(String(decodedBody(request) ?? ''));
    const matching = atUrl.filter(({ body }) => body === undefined || isBody(body));
    const entry = matching.find((each) => !used.has(each)) ?? matching.at(-1);
    if (!entry) continue;
    used.add(entry);
    return entry.reply;
  }
  return undefined;
}
