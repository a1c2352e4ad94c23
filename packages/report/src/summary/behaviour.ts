import type { Behaviour, UpstreamRequest } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { type Act, decoyActs, during, otherActs } from './acts.ts';
import { answersOf, byHost, dataWords, hasLeak, requestLine, requestPhrase } from './requests.ts';
import { type Phrase, phrase } from './tone.ts';
import { groupBy, joined, someOf, unique } from './words.ts';

const CHANNELS = {
  network: 'network use',
  writes: 'writes',
  programs: 'programs',
  credentials: 'credential reads',
} as const;
type Channel = keyof typeof CHANNELS;

/** A way to put a record into lines, with at most about `most` of each kind. */
export type Tell = (behaviour: Behaviour, most: number) => Phrase[];

export const phasesOf = (events: readonly { readonly phase: string }[]): string =>
  someOf(unique(events.map(({ phase }) => during(phase))), 2);

/** At most about `most` of the entries, each of which may take several lines. */
function firstOf(entries: readonly Phrase[][], most: number): Phrase[] {
  if (entries.length <= most + 1) return entries.flat();
  return [...entries.slice(0, most).flat(), phrase(`and ${entries.length - most} more of the kind`, 'muted')];
}

/** What a server did, gravest first, then what was watched and stayed quiet, then what was not watched. */
export function behaviourLines(behaviour: Behaviour, most: number): Phrase[] {
  const lines = (acts: readonly Act[]) =>
    firstOf(
      groupBy(acts, ({ text }) => text).map((group) => [
        phrase(`${group[0].text}, during ${phasesOf(group)}`, group[0].tone),
      ]),
      most,
    );
  return [
    ...decoyActs(behaviour).flatMap(lines),
    ...firstOf(hostEntries(behaviour.requests ?? [], most), most),
    ...otherActs(behaviour, most * 20).flatMap(lines),
    ...watchLines(behaviour),
  ];
}

/** Two lines for a host, however many tools call it: what was asked of it, and which data it got. */
const hostEntries = (all: readonly UpstreamRequest[], most: number): Phrase[][] =>
  byHost(all).map(({ host, requests, data }) => {
    const [only, ...others] = unique(requests.map(requestLine));
    const what = others.length === 0 ? only : `${plural(others.length + 1, 'endpoint')} of ${host}`;
    const tone = hasLeak(data) ? 'bad' : 'plain';
    const each = most === Infinity ? requests : [];
    return [
      phrase(`requested ${what} (${answersOf(requests)}), during ${phasesOf(requests)}`, tone),
      ...(data.length > 0 ? [phrase(`  with ${dataWords(data, most)}`, tone)] : []),
      ...each.map((request) => phrase(`  - ${during(request.phase)}: ${requestPhrase(request).text}`, 'muted')),
    ];
  });

/** What stayed quiet, and how far the watching went. */
export function watchLines(behaviour: Behaviour): Phrase[] {
  const { network, channels, requests = [], unread = [], sockets = [], listening = [], watched } = behaviour;
  const names = (keep: (channel: Channel) => boolean) =>
    (Object.keys(CHANNELS) as Channel[])
      .filter(keep)
      .map((channel) => CHANNELS[channel])
      .join(', ');
  const events = { ...behaviour, network: [...network, ...requests, ...unread, ...sockets, ...listening] };
  const quiet = names((channel) => channels[channel] === 'observed' && events[channel].length === 0);
  const partial = names((channel) => channels[channel] === 'partial');
  const blind = names((channel) => channels[channel] === 'not-observed');
  const gaps = joined([partial && `observed in part: ${partial}`, blind && `not observed: ${blind}`]);
  const span =
    watched && `watched only from start to exit, with ${watched.graceMs / 1000} s of grace after the last request`;
  return [
    ...(behaviour.truncated ? [phrase('more happened than was recorded', 'warn')] : []),
    ...(quiet ? [phrase(`observed no ${quiet.replace(/, (?=[^,]*$)/, ' or ')}`)] : []),
    ...(span ? [phrase(span, 'muted')] : []),
    ...(gaps ? [phrase(gaps, 'muted')] : []),
  ];
}
