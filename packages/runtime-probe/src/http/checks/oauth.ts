import type { Severity } from '@plugproof/core';
import type { Ledger } from '../../ledger.ts';
import { initializeParams, NEWEST_LEGACY } from '../../revisions.ts';
import { Interruption, interruption } from '../../run.ts';
import type { Trial } from '../../session/era.ts';
import { ACCEPT_BOTH, EVENT_STREAM } from '../../wire/headers.ts';
import type { Site } from '../site.ts';
import { statusWith } from './headers.ts';
import { findMetadata, firstDocument, wellKnown } from './oauth-metadata.ts';

const INVALID_TOKEN = 'Bearer plugproof-invalid-token';
const AUTH_CHECKS = ['token-check', 'resource-metadata', 'auth-scope'] as const;

/** For a server that let us in: whether it would have without a valid token. */
export const authorization = (site: Site): Trial => ({
  check: 'token-check',
  async run(session) {
    const { ledger } = session;
    const sent = Object.keys(site.endpoint.headers ?? {}).some((name) => name.toLowerCase() === 'authorization');
    const anonymous = sent ? await statusWith(session, { authorization: undefined }) : undefined;
    if (anonymous === undefined) {
      for (const check of AUTH_CHECKS) ledger.skip(check, 'no bearer token was needed');
      return;
    }
    const { challenge } = site;
    const invalid = await statusWith(session, { authorization: INVALID_TOKEN });
    if (!(await usesOAuth(site, ledger, challenge))) return;
    // A server may have a public part, but must still refuse a token that is wrong.
    const optional = anonymous < 300;
    if (!optional && anonymous !== 401)
      ledger.fail('token-check', 'warning', `A request without a token got HTTP ${anonymous}, not 401`);
    checkInvalidToken(ledger, invalid, optional ? 'warning' : 'error');
    if (session.revision >= '2025-06-18') await findMetadata(site, ledger, challenge);
  },
});

/** For a server that kept us out: what can be learnt from its 401 alone. */
export async function inspectChallenge(site: Site, ledger: Ledger): Promise<void> {
  const { challenge, run } = site;
  if (!(await usesOAuth(site, ledger, challenge))) return;
  const body = JSON.stringify({
    jsonrpc: '2.0',
    id: run.nextId(),
    method: 'initialize',
    params: initializeParams(NEWEST_LEGACY),
  });
  const request =
    run.transport === 'sse'
      ? { method: 'GET', headers: { accept: EVENT_STREAM, authorization: INVALID_TOKEN } }
      : {
          method: 'POST',
          body,
          headers: { accept: ACCEPT_BOTH, 'content-type': 'application/json', authorization: INVALID_TOKEN },
        };
  const response = await site.peek(request).catch(interruption);
  // Only the handshake is tried, and some servers verify a token no sooner than they use it.
  checkInvalidToken(ledger, response instanceof Interruption ? undefined : response?.status, 'warning');
  await findMetadata(site, ledger, challenge);
}

/** A 401 alone may come from a plain API key, for which MCP has no rules. */
async function usesOAuth(site: Site, ledger: Ledger, challenge = ''): Promise<boolean> {
  if (/\bresource_metadata=/i.test(challenge)) return true;
  const urls = [
    ...wellKnown(site.url, 'oauth-protected-resource'),
    ...wellKnown(site.url, 'oauth-authorization-server'),
  ];
  const { document, blocked } = await firstDocument(site, urls);
  for (const check of document ? [] : AUTH_CHECKS) ledger.skip(check, blocked ?? 'it publishes no OAuth metadata');
  return document !== undefined;
}

function checkInvalidToken(ledger: Ledger, status: number | undefined, ifServed: Severity): void {
  if (status === undefined) ledger.skip('token-check', 'the request was not answered');
  else if (status === 401) ledger.pass('token-check');
  else if (status < 300) ledger.fail('token-check', ifServed, 'The server uses OAuth, but serves a made-up token');
  else ledger.fail('token-check', 'warning', `An invalid token got HTTP ${status}, not 401`);
}
