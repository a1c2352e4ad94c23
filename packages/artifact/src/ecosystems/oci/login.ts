import { isObject, PlugproofError } from '@plugproof/core';
import type { ImageReference } from '@plugproof/core/internal';
import type { ArtifactContext } from '../../types.ts';
import { parseJson, readDocument } from './bytes.ts';
import type { Credentials } from './credentials.ts';
import { request } from './http.ts';

/** The schemes of a `WWW-Authenticate` header, each with its parameters (RFC 9110, section 11.6.1). */
export function parseChallenges(header: string): Map<string, Map<string, string>> {
  const challenges = new Map<string, Map<string, string>>();
  let parameters = new Map<string, string>();
  for (const [, name = '', quoted, plain] of header.matchAll(
    /([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g,
  )) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? plain;
    if (value === undefined) {
      parameters = new Map();
      challenges.set(name.toLowerCase(), parameters);
    } else parameters.set(name.toLowerCase(), value);
  }
  return challenges;
}

interface Login {
  readonly image: ImageReference;
  readonly registry: URL;
  readonly credentials?: Credentials;
}

/** The `Authorization` header that answers a registry's challenge. Undefined when we have none that it would take. */
export async function answerChallenge(header: string, login: Login, io: ArtifactContext): Promise<string | undefined> {
  const { credentials } = login;
  const challenges = parseChallenges(header);
  const bearer = challenges.get('bearer');
  if (!bearer) return challenges.has('basic') ? basic(credentials) : undefined;
  // A login that has run out must not keep the user from a public image.
  const token =
    credentials && 'registryToken' in credentials
      ? credentials.registryToken
      : ((await fetchToken(bearer, login, io)) ??
        (credentials && (await fetchToken(bearer, { ...login, credentials: undefined }, io))));
  // `fetch` would quote a value that no header can hold.
  return token !== undefined && /^[!-~]+$/.test(token) ? `Bearer ${token}` : undefined;
}

const basic = (credentials: Credentials | undefined): string | undefined =>
  credentials && 'password' in credentials
    ? `Basic ${Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64')}`
    : undefined;

async function fetchToken(
  challenge: ReadonlyMap<string, string>,
  { image, registry, credentials }: Login,
  io: ArtifactContext,
): Promise<string | undefined> {
  const [realm = '', service] = [challenge.get('realm'), challenge.get('service')];
  if (!URL.canParse(realm)) throw new PlugproofError('unavailable', `${registry.host} names no valid token service`);
  const url = new URL(realm);
  // Whatever the challenge suggests, the token is only for pulling this repository.
  const fields = { ...(service && { service }), scope: `repository:${image.path}:pull` };
  const form =
    credentials && 'identityToken' in credentials
      ? new URLSearchParams({
          ...fields,
          grant_type: 'refresh_token',
          client_id: 'plugproof',
          refresh_token: credentials.identityToken,
        })
      : undefined;
  if (!form) for (const [name, value] of Object.entries(fields)) url.searchParams.append(name, value);
  const reply = await request(
    url,
    form ? { method: 'POST', form } : { authorization: basic(credentials) },
    registry,
    io,
  );
  if (reply.status !== 200) {
    reply.discard();
    if ([400, 401, 403].includes(reply.status)) return undefined;
    throw new PlugproofError('unavailable', `the token service at ${url.host} answered ${reply.status}`);
  }
  const answer = parseJson(await readDocument(reply.body, 'the token'), 'the token');
  const token = isObject(answer) ? answer.token || answer.access_token : undefined;
  return typeof token === 'string' ? token : undefined;
}
