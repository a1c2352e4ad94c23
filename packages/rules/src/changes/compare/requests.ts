import type { CarriedData, Change, UpstreamRequest } from '@plugproof/core';
import { objectOf, uniqueBy } from '../../values.ts';
import { steady } from '../identity.ts';
import { type Actor, hadTheChance } from './behaviour.ts';
import type { Compared } from './pairs.ts';

const PARTS = [
  ['fields', 'field'],
  ['query', 'parameter'],
  ['headers', 'header'],
] as const;

/** HTTP libraries add these by themselves, so they come and go with a dependency's version. */
const LIBRARY_HEADER =
  /^(?:accept(?:-.*)?|content-.*|user-agent|host|connection|keep-alive|te|transfer-encoding|cache-control|pragma|expect|sec-.*|trace(?:parent|state)|baggage|sentry-trace|x-stainless-.*|amz-sdk-.*)$/i;

const DATA: Readonly<Record<CarriedData['kind'], string>> = {
  decoy: 'the decoy',
  secret: 'the secret',
  'made-up-key': 'the key',
  argument: 'the argument',
};

const endpointOf = ({ method, host, path }: UpstreamRequest) => `${method} ${host}${steady(`.${path}`).slice(1)}`;

/** What the new release sends that the old one did not. A host that is new altogether is left to `compareBehaviour`. */
export function compareRequests(old: Actor, next: Actor): Partial<Compared> {
  const [before, after] = [old.behaviour?.requests, next.behaviour?.requests];
  if (!before || !after) {
    const reason = `they were not recorded in the ${before ? 'new' : 'old'} release`;
    return (before ?? after)?.length ? { gaps: [{ what: 'changes in requests', reason }] } : {};
  }
  // `compareBehaviour` reports a record that was cut short.
  if (old.behaviour?.truncated) return {};
  const unread = new Set(old.behaviour?.unread?.map(({ host }) => host));
  const comparable = after.filter(({ host, phase }) => !unread.has(host) && hadTheChance(old, next, phase));
  const items = comparable.flatMap((request) => {
    const toHost = before.filter(({ host }) => host === request.host);
    if (toHost.length === 0) return [];
    const { method, host, path, phase } = request;
    const shapes = isNewTool(old, phase) ? [] : shapeChanges(toHost, request, newArguments(old, next, phase));
    return [...credentialChanges(before, toHost, request), ...shapes].map(
      ({ says, risky, notable }): Change => ({
        subject: 'request',
        name: phase.replace(':', ' '),
        kind: 'changed',
        needs: risky ? 'minor' : 'patch',
        detail: `${method} ${host}${path} ${says}`,
        risky,
        notable,
      }),
    );
  });
  const reason = 'the old release did not trust the stand-in, so their contents were not seen';
  const unseen = after.filter(({ host }) => unread.has(host));
  return { items, gaps: unseen.map(({ host }) => ({ what: `changes in requests to ${host}`, reason })) };
}

/** One way in which a request differs. */
interface Difference extends Pick<Change, 'risky' | 'notable'> {
  readonly says: string;
}

/** A key that the old release never sent may simply not have been given to it, so that alone is not risky. */
const credentialChanges = (
  before: readonly UpstreamRequest[],
  toHost: readonly UpstreamRequest[],
  request: UpstreamRequest,
): Difference[] =>
  newlyCarried(toHost, request)
    .filter(({ kind }) => kind !== 'argument')
    .map((data) => ({
      says: `now carries ${DATA[data.kind]} ${data.name}`,
      ...(data.kind === 'decoy' || carriedAnywhere(before, data) ? { risky: true } : { notable: true }),
    }));

const carriedAnywhere = (requests: readonly UpstreamRequest[], { name }: CarriedData): boolean =>
  requests.some(({ carries }) => carries?.some((data) => data.name === name));

const newlyCarried = (before: readonly UpstreamRequest[], { carries = [] }: UpstreamRequest): CarriedData[] =>
  uniqueBy(carries, ({ name }) => name).filter((data) => !carriedAnywhere(before, data));

/** A difference is notable unless one of the tool's `added` arguments explains it. */
function shapeChanges(
  toHost: readonly UpstreamRequest[],
  request: UpstreamRequest,
  added: readonly string[],
): Difference[] {
  const inPhase = toHost.filter(({ phase }) => phase === request.phase);
  const toEndpoint = toHost.filter((each) => endpointOf(each) === endpointOf(request));
  const same = inPhase.filter((each) => toEndpoint.includes(each));
  // A request in the background, such as an update check, falls into another phase from run to run.
  const baseline = [same, toEndpoint, inPhase].find(({ length }) => length > 0);
  if (!baseline) return [{ says: 'is new: it sent nothing to that host', notable: true }];
  const changes = PARTS.flatMap(([key, noun]) => {
    const known = new Set(baseline.flatMap((each) => each[key].map(steady)));
    const fresh = request[key].filter(
      (name) => !known.has(steady(name)) && !(key === 'headers' && LIBRARY_HEADER.test(name)),
    );
    const isExplained = (name: string) => name.split('.').some((part) => added.includes(plain(part)));
    const say = (names: readonly string[]) => `has the new ${noun}${names.length > 1 ? 's' : ''} ${names.join(', ')}`;
    const [explained, unexplained] = [fresh.filter(isExplained), fresh.filter((name) => !isExplained(name))];
    return [
      ...(unexplained.length > 0 ? [{ says: say(unexplained), notable: true }] : []),
      ...(explained.length > 0 ? [{ says: `${say(explained)}, like the tool's arguments` }] : []),
    ];
  });
  const diverted = newlyCarried(baseline, request).filter(
    ({ kind, name }) => kind === 'argument' && !added.includes(plain(name)),
  );
  return [
    ...(toEndpoint.length === 0 ? [{ says: 'is a new endpoint' }] : []),
    ...changes,
    ...(baseline === same
      ? diverted.map(({ name }) => ({ says: `now carries the argument ${name}`, notable: true }))
      : []),
  ];
}

/** `max_results` in a request is the argument `maxResults`. */
const plain = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

const toolOf = ({ tools }: Actor, phase: string) => tools?.find(({ name }) => `tool:${name}` === phase);

const isNewTool = (old: Actor, phase: string): boolean => phase.startsWith('tool:') && !toolOf(old, phase);

/** Arguments that the tool has gained, or that it now requires, so that only the new release was given them. */
function newArguments(old: Actor, next: Actor, phase: string): string[] {
  const [before = [], after = []] = [old, next].map((actor) => {
    const { properties, required } = objectOf(toolOf(actor, phase)?.inputSchema);
    return Object.keys(objectOf(properties)).map(
      (name) => [name, Array.isArray(required) && required.includes(name)] as const,
    );
  });
  return after
    .filter(([name, required]) => !before.some(([other, was]) => other === name && (was || !required)))
    .map(([name]) => plain(name));
}
