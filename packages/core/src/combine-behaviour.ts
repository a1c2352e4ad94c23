import type { Behaviour } from './behaviour.ts';
import { type PathHints, stableArgument, stablePath, stableText } from './stable-path.ts';
import { foldWrites } from './writes.ts';

/** What the launcher recorded of one process, with exact paths. */
export type ProcessBehaviour = Behaviour & { readonly temporary?: readonly string[] };

export function pathHints(all: readonly ProcessBehaviour[]): PathHints {
  const deletions = all.flatMap(({ writes }) => writes.filter(({ outcome }) => outcome === 'deleted'));
  return {
    temporary: new Set(all.flatMap(({ temporary = [] }) => temporary.map((path) => path.replace(/^.*\//s, '')))),
    deleted: new Set(deletions.map(({ path }) => path)),
  };
}

/** Each event once: by phase, and within a phase by name, because threads and processes act in no fixed order. */
export function inStableOrder<T extends { readonly phase: string }>(events: readonly T[]): T[] {
  const phases = [...new Set(events.map(({ phase }) => phase))];
  return [...new Map(events.map((event) => [JSON.stringify(event), event]))]
    .sort(([a, first], [b, second]) => phases.indexOf(first.phase) - phases.indexOf(second.phase) || (a < b ? -1 : 1))
    .map(([, event]) => event);
}

/**
 * The processes of one server, as one record that is the same on every run. Redact them first: a secret cannot be
 * found once a part of it is folded. A channel counts as observed only if it was in all of them.
 */
export function combineBehaviour(all: readonly ProcessBehaviour[]): Behaviour {
  const hints = pathHints(all);
  const channel = (name: keyof Behaviour['channels']) => {
    const [only, ...others] = new Set(all.map(({ channels }) => channels[name]));
    return only && others.length === 0 ? only : 'partial';
  };
  const sockets = all
    .flatMap((each) => each.sockets ?? [])
    .map((use) => ({ ...use, path: stablePath(use.path, hints) }));
  const listening = all.flatMap((each) => each.listening ?? []);
  const requests = all.flatMap((each) => each.requests ?? []);
  // One process may end in the middle of a handshake that another had time to finish.
  const placeOf = ({ host, port, phase }: { host: string; port?: number; phase: string }) => `${host} ${port} ${phase}`;
  const read = new Set(requests.map(placeOf));
  const unread = all.flatMap((each) => each.unread ?? []).filter((each) => !read.has(placeOf(each)));
  const signals = all.flatMap((each) => each.signals ?? []);
  const writes = foldWrites(
    all.flatMap((each) => each.writes),
    hints,
  );
  const programs = all
    .flatMap((each) => each.programs)
    .map((start) => ({
      ...start,
      program: stableText(start.program, hints),
      args: start.args.map((arg) => stableArgument(arg, hints)),
    }));
  const graces = all.flatMap(({ watched }) => watched?.graceMs ?? []);
  return {
    channels: {
      network: channel('network'),
      writes: channel('writes'),
      programs: channel('programs'),
      credentials: channel('credentials'),
    },
    network: inStableOrder(all.flatMap(({ network }) => network)),
    ...(all.some((each) => each.requests) && { requests: inStableOrder(requests) }),
    ...(unread.length > 0 && { unread: inStableOrder(unread) }),
    ...(signals.length > 0 && { signals: inStableOrder(signals) }),
    ...(listening.length > 0 && { listening: inStableOrder(listening) }),
    ...(sockets.length > 0 && { sockets: inStableOrder(sockets) }),
    writes: inStableOrder(writes),
    programs: inStableOrder(programs),
    credentials: inStableOrder(all.flatMap(({ credentials }) => credentials)),
    leaks: inStableOrder(all.flatMap(({ leaks }) => leaks)),
    truncated: all.some(({ truncated }) => truncated),
    ...(graces.length > 0 && { watched: { until: 'exit', graceMs: Math.max(...graces) } }),
  };
}

/** A request or an unread connection names its port unless that is 80 or 443. */
export const listedPort = (port?: number): { port?: number } => (port === 80 || port === 443 ? {} : { port });

/** The first host that it tried to reach in vain. One for which the stand-in had every reply was as good as reached. */
export function unreachedHost({ network, requests = [], unread = [] }: Behaviour) {
  const refused = [...unread, ...requests.filter(({ answer }) => answer === 'refused')];
  const isAnswered = ({ host, port }: Behaviour['network'][number]) => {
    const listed = listedPort(port);
    const isThere = (other: { host: string; port?: number }) => other.host === host && other.port === listed.port;
    return requests.some(isThere) && !refused.some(isThere);
  };
  return network.find((entry) => !entry.allowed && !isAnswered(entry));
}

/** Whether it got the stand-in's refusal, which a program may mistake for the answer of a real API. */
export const wasRefused = (behaviour: Behaviour | undefined): boolean =>
  behaviour?.requests?.some(({ answer }) => answer === 'refused') ?? false;
