// Turns a request into the report's record of it, which is the same on every run and holds no secret.
import { unescape as percentDecode } from 'node:querystring';
import { type CarriedData, looksRandom, REDACTED, redact, truncate, type UpstreamRequest } from '@plugproof/core';
import { listedPort } from '@plugproof/core/internal';
import { type Field, fieldsOf, queryFields } from './fields.ts';
import { markersIn, markersInHost, withMarkerNames } from './markers.ts';
import { decodedBody, endToEnd, headerOf, splitQuery } from './message.ts';
import { holdsCredential, withoutSecrets } from './scrub.ts';
import { CAPS, type Marker, type Received } from './types.ts';

export interface Describing {
  readonly markers: readonly Marker[];
  readonly secrets: readonly string[];
  readonly values?: boolean;
  /** Whether there is room to search so many more bytes. */
  take(bytes: number): boolean;
}

const NAME_LENGTH = 100;
const TEXT_LENGTH = 300;
/** Secrets are sought in this much of a text before it is cut, so that the cut leaves no start of one. */
const SEARCHED_LENGTH = 4000;
const MAX_SEGMENTS = 24;

const UUID_OR_DATE = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|20[2-9]\d-\d\d-\d\d(?:T[\d:.]+Z?)?/gi;

/** Unlike in a file's name, `v1beta1` and `oauth2` are words here. */
const isRandom = (word: string) =>
  /^\d{6,}$|^(?=.*\d)[\da-f]{8,}$|^.{40}/i.test(word) || (word.length >= 10 && looksRandom(word) && !/^v\d/.test(word));

const withoutRandomParts = (text: string): string =>
  text
    .replace(UUID_OR_DATE, '*')
    .replace(/\{[^{}]*\}|[a-z\d]+/gi, (word) => (!word.startsWith('{') && isRandom(word) ? '*' : word));

export function describeRequest(request: Received, given: Describing): Omit<UpstreamRequest, 'answer' | 'phase'> {
  const { host, port, target, headers } = request;
  const { markers, secrets, take } = given;
  const decoded = decodedBody(request);
  // What cannot be decoded cannot be searched, so the record is not complete.
  if (decoded !== request.body) take(decoded?.length ?? Number.POSITIVE_INFINITY);
  const body = decoded ?? request.body;
  const found: [CarriedData['in'], Marker[]][] = [
    ['host-name', markersInHost(host, markers)],
    ['url', markersIn(target, markers, take)],
    ['header', markersIn(headers.map(withoutOwn(request)).join('\0'), markers, take)],
    ['body', markersIn(body, markers, take)],
  ];
  const carries = found.flatMap(([place, each]) => each.map(({ kind, name }) => ({ kind, name, in: place })));
  const carried = [...new Set(found.flatMap(([, each]) => each))];

  const shown = (text: string) => redact(withMarkerNames(text.slice(0, SEARCHED_LENGTH), carried), secrets);
  const nameOf = (text: string) => truncate(withoutRandomParts(shown(text)), NAME_LENGTH);
  const [path, query] = splitQuery(target);
  const segments = path.split('/', MAX_SEGMENTS).map((segment) => withoutRandomParts(shown(percentDecode(segment))));
  const lists = {
    header: firstOfEach(endToEnd(headers), nameOf),
    query: firstOfEach(queryFields(query), nameOf),
    field: firstOfEach(fieldsOf(body, headerOf(headers, 'content-type')), nameOf),
  };
  const shownValue = (name: string, value: string) =>
    holdsCredential(name) ? REDACTED : truncate(withoutSecrets(shown(value), secrets), TEXT_LENGTH);
  const values = Object.entries(given.values ? lists : {}).flatMap(([place, fields]) =>
    fields.map(([name, value]) => [`${place}:${name}`, shownValue(name, value)]),
  );
  return {
    method: nameOf(request.method),
    host,
    ...listedPort(port),
    path: truncate(segments.join('/'), TEXT_LENGTH),
    headers: lists.header.map(([name]) => name),
    query: lists.query.map(([name]) => name),
    fields: lists.field.map(([name]) => name),
    ...(given.values && { values: Object.fromEntries(values) }),
    ...(carries.length > 0 && { carries: sorted(carries) }),
  };
}

/** A header's text, without the host and the path that are searched by themselves. */
const withoutOwn =
  ({ host }: Received) =>
  ([name, value]: Field): string =>
    name === ':path' ? '' : `${name} ${name === 'host' || name === ':authority' ? value.replace(host, '') : value}`;

const sorted = (carries: readonly CarriedData[]): CarriedData[] =>
  [...new Map(carries.map((each) => [JSON.stringify(each), each]))].sort(byName).map(([, each]) => each);

const byName = ([a]: readonly [string, unknown], [b]: readonly [string, unknown]) => (a < b ? -1 : 1);

/** Each name once, sorted, with its first value. `…` stands for the names beyond the cap. */
function firstOfEach(fields: readonly Field[], nameOf: (text: string) => string): Field[] {
  const first = new Map(fields.toReversed());
  const kept = [...first].sort(byName).slice(0, CAPS.names);
  const named = new Map(kept.map(([name, value]) => [nameOf(name), value]));
  return [...[...named].sort(byName), ...(first.size > CAPS.names ? [['…', ''] as const] : [])];
}
