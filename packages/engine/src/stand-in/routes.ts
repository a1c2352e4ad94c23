import { unescape as percentDecode } from 'node:querystring';
import type { UpstreamRoute } from '@plugproof/runner';
import { queryFields } from './fields.ts';
import { decodedBody, headerOf, splitQuery, urlOf } from './message.ts';
import type { Received, Reply } from './types.ts';
import { fitsPieces } from './wildcard.ts';

const fits = (text: string, pattern: string) => fitsPieces(text, pattern.split('*'));

/** The origin is matched by itself, so that a `*` in it cannot reach into the path. */
function partsOf(url: string) {
  const [address, query] = splitQuery(url);
  const [, origin = '', path] = /^(\w+:\/\/[^/]*)(.*)$/s.exec(address) ?? [];
  const withoutUsualPort = origin.toLowerCase().replace(/^(https:.*):443$|^(http:.*):80$/, '$1$2');
  return { origin: withoutUsualPort, path: percentDecode(path || '/'), query: queryFields(query) };
}

function matches({ method, url, bodyContains }: UpstreamRoute, request: Received): boolean {
  if (method !== undefined && method.toUpperCase() !== request.method) return false;
  const [wanted, sent] = [partsOf(url), partsOf(urlOf(request))];
  return (
    fits(sent.origin, wanted.origin) &&
    fits(sent.path, wanted.path) &&
    wanted.query.every(([name, value]) => sent.query.some((each) => each[0] === name && fits(each[1], value))) &&
    (bodyContains === undefined || decodedBody(request)?.includes(bodyContains) === true)
  );
}

/** The reply of the first route that matches. */
export function cannedReply(routes: readonly UpstreamRoute[], request: Received): Reply | undefined {
  const route = routes.find((each) => matches(each, request));
  if (!route) return undefined;
  const { status = 200, json, text = '' } = route;
  const headers = Object.entries(route.headers ?? {}).map(([name, value]) => [name.toLowerCase(), `${value}`] as const);
  const type = json === undefined ? 'text/plain; charset=utf-8' : 'application/json';
  return {
    status,
    headers: headerOf(headers, 'content-type') ? headers : [...headers, ['content-type', type]],
    body: Buffer.from(json === undefined ? text : JSON.stringify(json)),
  };
}
