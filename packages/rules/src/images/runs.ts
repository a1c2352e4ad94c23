import type { Place } from '@plugproof/core';
import { type ContainerRun, readContainerRun } from '@plugproof/core/internal';
import type { Server, Target } from '@plugproof/manifest-schema';
import { onceEach } from '../once-each.ts';
import { distinctServers } from '../security/declared.ts';

export interface ServerRun {
  readonly server: Server;
  readonly run: ContainerRun;
  /** Where an argument is written. */
  at(arg: number): Place;
}

/** The target's servers that `docker run` starts. A registry entry's is the command that clients make of it. */
export const containerRuns = onceEach((target: Target): ServerRun[] =>
  distinctServers(target).flatMap((server) => {
    const { launch, declared } = server;
    if (launch?.kind !== 'stdio') return [];
    const run = readContainerRun(launch.command, launch.args);
    const at = (arg: number) =>
      (declared.command ? declared.args[arg] : declared.args.find(({ value }) => value === launch.args[arg]))?.at ??
      server.at;
    return run ? { server, run, at } : [];
  }),
);
