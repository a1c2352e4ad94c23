import type { Launch, Variable } from '@plugproof/core';
import type { DeclaredServer, Located, Server } from '../model.ts';
import { baseName } from '../paths.ts';
import type { Endpoint, Input, RegistryEntry, RegistryPackage } from './entry.ts';
import type { Answer } from './inputs.ts';
import { packageLaunch, packageObstacle, remoteLaunch, remoteObstacle } from './launch.ts';
import { leaveToUser } from './variables.ts';
import { isStamp } from './versions.ts';

/** `com.example/notes` is `notes`. A name that says nothing, as in `com.example/mcp`, gives way to the owner's. */
export function shortName(name: string): string {
  const owner = name
    .split('/')[0]
    ?.split('.')
    .findLast((label) => label !== 'mcp');
  const short = /^(?:mcp|server|mcp-server)$/i.test(baseName(name)) ? owner : baseName(name);
  return short?.replace(/[^\w-]+/g, '-') || 'server';
}

/** One server for each package and remote. With `startedElsewhere` the packages get no launch. */
export function registryServers(entry: RegistryEntry, startedElsewhere: boolean): Server[] {
  const packageReason = (pkg: RegistryPackage) => {
    if (startedElsewhere) return 'the same server is started from the files of its npm package';
    return isStamp(`${pkg.identifier} ${pkg.version}`) ? 'its version is a placeholder' : packageObstacle(pkg);
  };
  const drafts = [
    ...entry.packages.map((pkg) => ({
      kind: pkg.registryType ?? 'package',
      at: pkg.field.at,
      declared: declaredPackage(pkg),
      ...launched(packageReason(pkg), (answer) => packageLaunch(pkg, answer)),
    })),
    ...entry.remotes.map((remote) => ({
      kind: 'remote',
      at: remote.field.at,
      declared: declaredRemote(remote),
      ...launched(remoteObstacle(remote), (answer) => remoteLaunch(remote, answer)),
    })),
  ];
  // An entry of which nothing can be started has not passed a gate.
  const required = !startedElsewhere && drafts.every(({ launch }) => !launch);
  const base = shortName(entry.name ?? '');
  const counts = new Map<string, number>();
  return drafts.map(({ kind, reason, ...server }) => {
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    const name = drafts.length === 1 ? base : `${base}-${kind}${count > 1 ? `-${count}` : ''}`;
    return { name, format: 'server-json', hosts: [], ...server, ...(reason && { unstarted: { reason, required } }) };
  });
}

function launched(reason: string | undefined, build: (answer: Answer) => Launch | undefined) {
  const variables: Variable[] = [];
  return { launch: reason ? undefined : build(leaveToUser(variables)), variables, reason };
}

const written = ({ field }: Input): Located<string> | undefined =>
  field.get('value').located ?? field.get('default').located;

const writtenPairs = (inputs: readonly Input[]): Record<string, Located<string>> =>
  Object.fromEntries(
    inputs.flatMap((input) => {
      const value = written(input);
      return input.name && value ? [[input.name, value]] : [];
    }),
  );

const declaredPackage = (pkg: RegistryPackage): DeclaredServer => ({
  args: [...pkg.runtimeArguments, ...pkg.packageArguments].flatMap((input) => {
    const value = written(input);
    return value
      ? [input.name === undefined ? undefined : input.field.get('name').located, value].filter(
          (item) => item !== undefined,
        )
      : [];
  }),
  env: writtenPairs(pkg.environmentVariables),
  headers: writtenPairs(pkg.transport.headers),
});

const declaredRemote = ({ field, headers }: Endpoint): DeclaredServer => ({
  args: [],
  env: {},
  url: field.get('url').located,
  headers: writtenPairs(headers),
});
