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
