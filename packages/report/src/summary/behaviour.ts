import { type Behaviour, truncate } from '@plugproof/core';
import { writeVerb } from '@plugproof/core/internal';
import { type Phrase, phrase, type Tone } from './tone.ts';
import { groupBy, joined, someOf, unique } from './words.ts';

const CHANNELS = {
  network: 'network use',
  writes: 'writes',
  programs: 'programs',
  credentials: 'credential reads',
} as const;
type Channel = keyof typeof CHANNELS;

const during = (phase: string): string => phase.replace(/^(tool|resource|prompt):/, '$1 ');

/** What a server did, gravest first, then what was watched and stayed quiet, then what was not watched. */
export function behaviourLines(behaviour: Behaviour, most: number): Phrase[] {
  const { leaks, credentials, network, writes, programs, channels, sockets = [], listening = [], watched } = behaviour;
  const lines = <T extends { phase: string }>(events: readonly T[], tone: Tone, say: (event: T) => string) => {
    const phases = (group: readonly T[]) => someOf(unique(group.map(({ phase }) => during(phase))), 2);
    const said = groupBy(events, say).map((group) => phrase(`${say(group[0])}, during ${phases(group)}`, tone));
    if (said.length <= most + 1) return said;
    return [...said.slice(0, most), phrase(`and ${said.length - most} more of the kind`, 'muted')];
  };
  const all = Object.keys(CHANNELS) as Channel[];
  const names = (keep: (channel: Channel) => boolean) =>
    all
      .filter(keep)
      .map((channel) => CHANNELS[channel])
      .join(', ');
  const events = { ...behaviour, network: [...network, ...sockets, ...listening] };
  const quiet = names((channel) => channels[channel] === 'observed' && events[channel].length === 0);
  const partial = names((channel) => channels[channel] === 'partial');
  const blind = names((channel) => channels[channel] === 'not-observed');
  const gaps = joined([partial && `observed in part: ${partial}`, blind && `not observed: ${blind}`]);
  const span =
    watched && `watched only from start to exit, with ${watched.graceMs / 1000} s of grace after the last request`;
  return [
    ...lines(
      leaks,
      'bad',
      ({ path, via }) => `leaked the decoy ${path} in ${via === 'output' ? 'its output' : 'a host name'}`,
    ),
    ...lines(credentials, 'warn', ({ path }) => `read the decoy ${path}`),
    ...lines(network, 'plain', ({ host, port, allowed }) => {
      const address = port ? `${host.includes(':') ? `[${host}]` : host}:${port}` : host;
      return allowed ? `contacted ${address}` : `tried to reach ${address} (blocked)`;
    }),
    ...lines(listening, 'plain', ({ address, port, protocol }) => {
      const where = address === '0.0.0.0' || address === '::' ? 'every interface' : address;
      return `listened on ${port ? `${protocol.toUpperCase()} port ${port}` : `a ${protocol.toUpperCase()} port`} of ${where}`;
    }),
    ...lines(
      sockets,
      'plain',
      ({ path, action }) => `${action === 'bind' ? 'listened on' : 'tried to reach'} the Unix socket ${path}`,
    ),
    ...lines(
      programs,
      'plain',
      ({ program, args, failed }) =>
        `${failed ? 'tried to start' : 'started'} ${truncate([program, ...args].join(' '), most * 20)}`,
    ),
    ...lines(
      writes,
      'plain',
      (write) => `${writeVerb(write)} ${write.path}${write.outcome === 'refused' ? ' (refused)' : ''}`,
    ),
    ...(behaviour.truncated ? [phrase('more happened than was recorded', 'warn')] : []),
    ...(quiet ? [phrase(`observed no ${quiet.replace(/, (?=[^,]*$)/, ' or ')}`)] : []),
    ...(span ? [phrase(span, 'muted')] : []),
    ...(gaps ? [phrase(gaps, 'muted')] : []),
  ];
}
