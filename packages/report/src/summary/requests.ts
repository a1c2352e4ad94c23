import type { CarriedData, UpstreamRequest } from '@plugproof/core';
import { signsIn } from '@plugproof/core/internal';
import { type Phrase, phrase, type Tone } from './tone.ts';
import { groupBy, joined, someOf, unique } from './words.ts';

export const addressOf = ({ host, port }: { readonly host: string; readonly port?: number }): string =>
  port ? `${host.includes(':') ? `[${host}]` : host}:${port}` : host;

export const requestLine = (request: UpstreamRequest): string =>
  `${request.method} ${addressOf(request)}${request.path}`;

const ANSWERS = { refused: 'blocked', canned: 'canned reply', replayed: 'replayed', forwarded: 'forwarded' } as const;

/** What became of them: only a request that was `forwarded` left the machine. */
export const answersOf = (requests: readonly UpstreamRequest[]): string =>
  unique(requests.map(({ answer }) => (Object.hasOwn(ANSWERS, answer) ? ANSWERS[answer] : answer))).join(', ');

/** Gravest first. */
const KINDS = ['decoy', 'secret', 'made-up-key', 'argument'];

export interface Datum extends Phrase, Pick<CarriedData, 'kind' | 'name'> {
  /** Such as `header, URL`. */
  readonly where: string;
}

/** Each marked value that these requests held, once. */
export function dataIn(requests: readonly UpstreamRequest[]): Datum[] {
  const all = requests.flatMap(({ host, carries = [] }) => carries.map((data) => ({ ...data, host })));
  return groupBy(all, ({ kind, name }) => `${kind} ${name}`)
    .sort(([a], [b]) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))
    .map((group) => {
      const [{ kind, name }] = group;
      const isLeak = group.some((data) =>
        kind === 'decoy' ? !signsIn(data, data.host) : kind !== 'argument' && data.in === 'host-name',
      );
      const tone: Tone = isLeak ? 'bad' : kind === 'argument' ? 'plain' : 'warn';
      const where = unique(group.map((data) => data.in.replace('-', ' ').replace('url', 'URL'))).join(', ');
      return { kind, name, where, tone, text: `${kind.replace('-key', ' key')} ${name}` };
    });
}

/** Such as `the made-up key API_KEY (header); the arguments to, subject`. */
export function dataWords(data: readonly Datum[], most: number): string {
  const args = data.filter(({ kind }) => kind === 'argument').map(({ name }) => name);
  const others = data.filter(({ kind }) => kind !== 'argument').map(({ text, where }) => `the ${text} (${where})`);
  return joined(
    [someOf(others, most), args.length > 0 && `the argument${args.length > 1 ? 's' : ''} ${someOf(args, most)}`],
    '; ',
  );
}

export const hasLeak = (data: readonly Datum[]): boolean => data.some(({ tone }) => tone === 'bad');

/** The requests to each host. A host that got a decoy comes first, and then the busiest. */
export const byHost = (requests: readonly UpstreamRequest[]) =>
  groupBy(requests, addressOf)
    .map((group) => ({ host: addressOf(group[0]), requests: group, data: dataIn(group) }))
    .sort((a, b) => Number(hasLeak(b.data)) - Number(hasLeak(a.data)) || b.requests.length - a.requests.length);

/** The names in a request, with their values where those were asked for. */
export function requestParts({
  query,
  fields,
  headers,
  values = {},
}: UpstreamRequest): [label: string, names: string][] {
  const parts = [
    ['query', 'query', query],
    ['fields', 'field', fields],
    ['headers', 'header', headers],
  ] as const;
  return parts
    .filter(([, , names]) => names.length > 0)
    .map(([label, prefix, names]) => [
      label,
      names.map((name) => joined([name, values[`${prefix}:${name}`]], '=')).join(', '),
    ]);
}

/** One request in full, for a format that is read line by line. */
export function requestPhrase(request: UpstreamRequest): Phrase {
  const data = dataIn([request]);
  const parts = requestParts(request).map(([label, names]) => `${label}: ${names}`);
  const carried = data.length > 0 && `carries ${dataWords(data, Infinity)}`;
  return phrase(joined([requestLine(request), ...parts, carried]), hasLeak(data) ? 'bad' : 'plain');
}
