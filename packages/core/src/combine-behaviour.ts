import type { Behaviour } from './behaviour.ts';

/** The processes of one server, as one record. A channel counts as observed only if it was in all of them. */
export function combineBehaviour(all: readonly Behaviour[]): Behaviour {
  const union = <T>(pick: (behaviour: Behaviour) => readonly T[]): T[] => [
    ...new Map(all.flatMap(pick).map((item) => [JSON.stringify(item), item])).values(),
  ];
  const channel = (name: keyof Behaviour['channels']) => {
    const [only, ...others] = new Set(all.map(({ channels }) => channels[name]));
    return only && others.length === 0 ? only : 'partial';
  };
  return {
    channels: {
      network: channel('network'),
      writes: channel('writes'),
      programs: channel('programs'),
      credentials: channel('credentials'),
    },
    network: union(({ network }) => network),
    writes: union(({ writes }) => writes),
    programs: union(({ programs }) => programs),
    credentials: union(({ credentials }) => credentials),
    leaks: union(({ leaks }) => leaks),
    truncated: all.some(({ truncated }) => truncated),
  };
}
