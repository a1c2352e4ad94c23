// Two releases can be compared only if they were started in the same way.
import type { Report } from '@plugproof/core';
import type { Server } from '@plugproof/manifest-schema';
import type { Inspected } from '../inspect/inspect.ts';
import { forTarget } from '../per-target.ts';
import type { LaunchSettings } from '../settings.ts';

/** A published package seldom holds its server.json, so it gets the arguments and variables that the checkout's declares. */
export function declaredAlike(older: Inspected, newer: Inspected): Inspected {
  const replaced = older.command ? undefined : newer.command && newer.target.servers[0];
  if (replaced) {
    // A typed command has a name of ours, which is no change of the server that it stands for.
    const named = (server: Server) => (server.name === replaced.sameAs ? { ...server, name: replaced.name } : server);
    return { ...older, target: { ...older.target, servers: older.target.servers.map(named) } };
  }
  const model = newer.target.servers.find(({ words }) => words?.kind === 'bin');
  if (!model || older.target.formats.includes('server-json')) return older;
  const alike = (server: Server): Server => {
    const { words, launch } = server;
    if (words?.kind !== 'bin' || launch?.kind !== 'bin' || server.format !== model.format) return server;
    if (model.words?.kind !== 'bin' || model.launch?.kind !== 'bin') return server;
    const { bin } = words;
    return { ...server, words: { ...model.words, bin }, launch: { ...model.launch, bin }, variables: model.variables };
  };
  return { ...older, target: { ...older.target, servers: older.target.servers.map(alike) } };
}

/**
 * Gives each older target the settings of its newer one, and what was made up to start that. `newerPaths` is by the
 * older path. The file of `--record` speaks of the newer release alone.
 */
export function launchedAlike(
  launch: LaunchSettings,
  newerPaths: ReadonlyMap<string, string>,
  current: Report,
): LaunchSettings {
  const forOlder = (own: LaunchSettings) => ({ ...own, isOlder: true, traffic: { ...own.traffic, record: undefined } });
  return {
    ...forOlder(launch),
    ofTarget(olderPath) {
      const path = newerPaths.get(olderPath);
      if (path === undefined) return undefined;
      const servers = current.targets.find((target) => target.path === path)?.servers ?? [];
      const guesses = servers.flatMap(({ name, assumed }) => (assumed ? [[name, assumed] as const] : []));
      return { ...forOlder(forTarget(launch, path)), ofTarget: undefined, firstGuesses: new Map(guesses) };
    },
  };
}
