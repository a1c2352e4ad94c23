import type { JsonObject } from '@plugproof/core';
import type { Ledger } from '../../ledger.ts';
import { MODERN } from '../../revisions.ts';
import { Interruption, interruption } from '../../run.ts';
import { listOf, objectOf, parseJson } from '../../values.ts';
import { parseUrl, readBody, shownUrl } from '../guard.ts';
import type { Site } from '../site.ts';

const METADATA_BYTES = 1024 * 1024;
/** Some servers answer every GET with the same JSON. */
const METADATA_KEYS = ['resource', 'authorization_servers', 'issuer', 'token_endpoint'];

/** RFC 8414 and 9728: the well-known part goes between the host and the path. */
export function wellKnown({ origin, pathname }: URL, name: string): URL[] {
  const paths = new Set([pathname.replace(/\/$/, ''), '']);
  return [...paths].map((path) => new URL(`${origin}/.well-known/${name}${path}`));
}

/** The first of these URLs that gives a JSON object. `blocked` says why one could not be asked. */
export async function firstDocument(
  site: Site,
  urls: readonly URL[],
): Promise<{ document?: JsonObject; blocked?: string }> {
  let blocked: string | undefined;
  for (const url of urls) {
    const read = async () => {
      const response = await site.open(
        { method: 'GET', anonymous: true, headers: { accept: 'application/json' } },
        url,
      );
      const body = await readBody(response, METADATA_BYTES).catch(() => undefined);
      if (response.status >= 500) blocked = `${shownUrl(url)} gave HTTP ${response.status}`;
      return { document: objectOf(response.status === 200 && parseJson(body?.toString() ?? '')) };
    };
    const outcome = await site.run.within(read().catch(interruption), site.run.timeoutMs);
    if (outcome instanceof Interruption && outcome.kind === 'rate-limited') throw outcome;
    if (!outcome || outcome instanceof Interruption) blocked = outcome?.message ?? `${shownUrl(url)} did not answer`;
    else if (METADATA_KEYS.some((key) => key in outcome.document)) return outcome;
  }
  return { blocked };
}

export async function findMetadata(site: Site, ledger: Ledger, challenge = ''): Promise<void> {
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

  checkResource(site, ledger, document.resource);
  await checkIssuer(site, ledger, listOf(document.authorization_servers)[0]);
}

/** The official TypeScript SDK signs in only if `resource` is the server's URL, or a folder above it. */
function checkResource({ url, local, run }: Site, ledger: Ledger, resource: unknown): void {
  const stated = typeof resource === 'string' ? parseUrl(resource) : undefined;
  // A local server may go by another name: `localhost`, or the address at which it will be published.
  const sameSite = stated && (local || stated.origin === url.origin);
  if (
    sameSite &&
    `${url.pathname}/`.startsWith(stated.pathname.replace(/\/?$/, '/')) &&
    stated.pathname.length <= url.pathname.length
  )
    return;
  const message = stated
    ? `The resource metadata is for ${run.quote(resource)}, not ${shownUrl(url)}`
    : 'The resource metadata has no URL as its "resource"';
  ledger.fail('resource-metadata', 'error', message);
}

async function checkIssuer(site: Site, ledger: Ledger, issuer: unknown): Promise<void> {
  const fail = (message: string) => ledger.fail('resource-metadata', 'error', message);
  const issuerUrl = typeof issuer === 'string' ? parseUrl(issuer) : undefined;
  if (!issuerUrl) return fail('The resource metadata lists no URL in authorization_servers');
  const server = await firstDocument(site, issuerDocuments(issuerUrl));
  if (server.blocked)
    return ledger.pass('resource-metadata', `its authorization server was not asked: ${server.blocked}`);
  if (!server.document) return fail(`The authorization server ${shownUrl(issuerUrl)} publishes no metadata`);
  const { issuer: stated, code_challenge_methods_supported: methods } = server.document;
  if (!listOf(methods).includes('S256'))
    fail(
      'The authorization server does not list S256 in code_challenge_methods_supported, so clients must not sign in',
    );
  if (stated === issuer) ledger.pass('resource-metadata');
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
