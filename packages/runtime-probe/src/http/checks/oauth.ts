import type { JsonObject, Severity } from '@plugproof/core';
import type { Ledger } from '../../ledger.ts';
import { initializeParams, MODERN, NEWEST_LEGACY } from '../../revisions.ts';
import { Interruption, interruption } from '../../run.ts';
import type { Trial } from '../../session/era.ts';
import { listOf, objectOf, parseJson } from '../../values.ts';
import { parseUrl, readBody, shownUrl } from '../guard.ts';
import { ACCEPT_BOTH, EVENT_STREAM, type Site } from '../site.ts';
import { statusWith } from './headers.ts';

const INVALID_TOKEN = 'Bearer plugproof-invalid-token';
const METADATA_BYTES = 1024 * 1024;
/** Some servers answer every GET with the same JSON. */
const METADATA_KEYS = ['resource', 'authorization_servers', 'issuer', 'token_endpoint'];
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
  if (status === undefined || status === 429) ledger.skip('token-check', 'the request was not answered');
  else if (status === 401) ledger.pass('token-check');
  else if (status < 300) ledger.fail('token-check', ifServed, 'The server uses OAuth, but serves a made-up token');
  else ledger.fail('token-check', 'warning', `An invalid token got HTTP ${status}, not 401`);
}

/** RFC 8414 and 9728: the well-known part goes between the host and the path. */
function wellKnown({ origin, pathname }: URL, name: string): URL[] {
  const paths = new Set([pathname.replace(/\/$/, ''), '']);
  return [...paths].map((path) => new URL(`${origin}/.well-known/${name}${path}`));
}

/** The first of these URLs that gives a JSON object. `blocked` says why one could not be asked. */
async function firstDocument(site: Site, urls: readonly URL[]): Promise<{ document?: JsonObject; blocked?: string }> {
  let blocked: string | undefined;
  for (const url of urls) {
    const read = async () => {
      const response = await site.open(
        { method: 'GET', anonymous: true, headers: { accept: 'application/json' } },
        url,
      );
      const body = await readBody(response, METADATA_BYTES).catch(() => undefined);
      if (response.status === 429 || response.status >= 500) blocked = `${shownUrl(url)} gave HTTP ${response.status}`;
      return { document: objectOf(response.status === 200 && parseJson(body?.toString() ?? '')) };
    };
    const outcome = await site.run.within(read().catch(interruption), site.run.timeoutMs);
    if (!outcome || outcome instanceof Interruption) blocked = outcome?.message ?? `${shownUrl(url)} did not answer`;
    else if (METADATA_KEYS.some((key) => key in outcome.document)) return outcome;
  }
  return { blocked };
}

async function findMetadata(site: Site, ledger: Ledger, challenge = ''): Promise<void> {
  const fail = (message: string) => ledger.fail('resource-metadata', 'error', message);
  const [, quoted, bare] = /\bresource_metadata=(?:"([^"]*)"|([^\s,]+))/i.exec(challenge) ?? [];
  const named = quoted ?? bare;
  const url = named === undefined ? undefined : parseUrl(named);
  if (named !== undefined && !url)
    return fail('The resource_metadata of the 401 challenge is not an absolute HTTP URL');
  const { document, blocked } = await firstDocument(
    site,
    url ? [url] : wellKnown(site.url, 'oauth-protected-resource'),
  );

  if (challenge === '') ledger.skip('auth-scope', 'it gave no challenge');
  else if (/\bscope=/i.test(challenge)) ledger.pass('auth-scope');
  else if (ledger.revision === MODERN) ledger.fail('auth-scope', 'note', 'The 401 challenge names no scope');
  if (blocked) return ledger.skip('resource-metadata', blocked);
  if (!document) {
    if (url) return fail(`The 401 challenge names ${shownUrl(url)}, which gives no JSON metadata`);
    const message = 'The server has OAuth as 2025-03-26 defined it, without protected-resource metadata';
    return ledger.fail('resource-metadata', 'warning', message);
  }

  const [issuer] = listOf(document.authorization_servers);
  const issuerUrl = typeof issuer === 'string' ? parseUrl(issuer) : undefined;
  if (!issuerUrl) return fail('The resource metadata lists no URL in authorization_servers');
  const server = await firstDocument(site, issuerDocuments(issuerUrl));
  const stated = server.document?.issuer;
  if (server.blocked) ledger.pass('resource-metadata', `its authorization server was not asked: ${server.blocked}`);
  else if (!server.document) fail(`The authorization server ${shownUrl(issuerUrl)} publishes no metadata`);
  else if (stated === issuer) ledger.pass('resource-metadata');
  else {
    const message = `The authorization server calls itself ${site.run.show(stated)}, not ${site.run.show(issuer)}`;
    // The official clients overlook a final slash.
    const slash = typeof stated === 'string' && parseUrl(stated)?.href === issuerUrl.href;
    ledger.fail('resource-metadata', slash ? 'warning' : 'error', message);
  }
}

function issuerDocuments(issuer: URL): URL[] {
  const inserted = ['oauth-authorization-server', 'openid-configuration'].flatMap((name) =>
    wellKnown(issuer, name).slice(0, 1),
  );
  return [...inserted, new URL(`${shownUrl(issuer).replace(/\/$/, '')}/.well-known/openid-configuration`)];
}
