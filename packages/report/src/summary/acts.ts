import { type Behaviour, truncate } from '@plugproof/core';
import { listedPort, writeVerb } from '@plugproof/core/internal';
import { addressOf } from './requests.ts';
import type { Phrase, Tone } from './tone.ts';

/** One observed event other than an HTTP request, in words. */
export interface Act extends Phrase {
  readonly about: 'network' | 'files' | 'programs';
  readonly phase: string;
}

export const during = (phase: string): string => phase.replace(/^(tool|resource|prompt):/, '$1 ');

const acts = <T extends { readonly phase: string }>(
  events: readonly T[],
  about: Act['about'],
  tone: Tone,
  say: (event: T) => string,
): Act[] => events.map((event) => ({ text: say(event), tone, about, phase: event.phase }));

/** What was done with the decoys, a list for each kind of event. */
export const decoyActs = ({ leaks, credentials }: Behaviour): Act[][] => [
  acts(
    leaks,
    'files',
    'bad',
    ({ path, via, kind = 'decoy' }) =>
      `leaked the ${kind} ${path} in ${via === 'output' ? 'its output' : 'a host name'}`,
  ),
  acts(credentials, 'files', 'warn', ({ path }) => `read the decoy ${path}`),
];

/** All the other events. `room` bounds a program's command line. */
export function otherActs(behaviour: Behaviour, room: number): Act[][] {
  const {
    network,
    writes,
    programs,
    requests = [],
    unread = [],
    signals = [],
    sockets = [],
    listening = [],
  } = behaviour;
  // A request says more than the connection that carried it.
  const answered = new Set([...requests, ...unread].flatMap((each) => [each.host, addressOf(each)]));
  const isBare = ({ host, port }: Behaviour['network'][number]) =>
    !answered.has(addressOf({ host, ...listedPort(port) }));
  return [
    acts(unread, 'network', 'warn', (connection) => `${addressOf(connection)}: connected, contents not seen`),
    acts(network.filter(isBare), 'network', 'plain', (use) =>
      use.allowed ? `contacted ${addressOf(use)}` : `tried to reach ${addressOf(use)} (blocked)`,
    ),
    acts(listening, 'network', 'plain', ({ address, port, protocol }) => {
      const where = address === '0.0.0.0' || address === '::' ? 'every interface' : address;
      return `listened on ${port ? `${protocol.toUpperCase()} port ${port}` : `a ${protocol.toUpperCase()} port`} of ${where}`;
    }),
    acts(
      sockets,
      'network',
      'plain',
      ({ path, action }) => `${action === 'bind' ? 'listened on' : 'tried to reach'} the Unix socket ${path}`,
    ),
    acts(
      signals,
      'programs',
      'warn',
      ({ signal, target }) =>
        `tried to send ${signal} to ${target === 'all' ? "every process or its host's group" : 'a process that it did not start'}`,
    ),
    acts(
      programs,
      'programs',
      'plain',
      ({ program, args, failed }) =>
        `${failed ? 'tried to start' : 'started'} ${truncate([program, ...args].join(' '), room)}`,
    ),
    acts(
      writes,
      'files',
      'plain',
      (write) => `${writeVerb(write)} ${write.path}${write.outcome === 'refused' ? ' (refused)' : ''}`,
    ),
  ];
}
