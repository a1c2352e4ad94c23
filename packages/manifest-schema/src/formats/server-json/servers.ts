import type { Launch, Variable } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import type { DeclaredServer, Located, Server, Unstarted } from '../../model.ts';
import { baseName } from '../../paths.ts';
import type { Input, RegistryEndpoint, RegistryEntry, RegistryPackage } from './entry.ts';
import type { WordAnswer } from './inputs.ts';
import { packageLaunch, packageObstacle, remoteLaunch, remoteObstacle } from './launch.ts';
import type { Sources } from './sources.ts';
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

/** One entry for each package and remote, all of them the same server. */
export function registryServers(entry: RegistryEntry, sources: Sources): Server[] {
  const packages = entry.packages.map((pkg) => ({
    kind: pkg.registryType ?? 'package',
    at: pkg.field.at,
    declared: declaredPackage(pkg),
    ...launched(whyUnstarted(pkg, sources), (answer) => packageLaunch(pkg, answer)),
  }));
  const remotes = entry.remotes.map((remote) => {
    const reason = remoteObstacle(remote);
    return {
      kind: 'remote',
      at: remote.field.at,
      declared: declaredRemote(remote),
      ...launched(reason ? { code: 'unusable-remote', reason } : undefined, (answer) => remoteLaunch(remote, answer)),
    };
  });
  const drafts = [...packages, ...remotes];
  // A remote stands in for no package: its code is not the code that users would install.
  const required = (packages.length > 0 ? packages : remotes).every(
    ({ unstarted }) => unstarted && unstarted.code !== 'duplicate',
  );
  const base = shortName(entry.name ?? '');
  const counts = new Map<string, number>();
  // An unrelated server in the folder may have the same short name, and must not pass for this one.
  const sameAs = sources.server ?? (sources.takenNames.includes(base) ? `${base} (server.json)` : base);
  return drafts.map(({ kind, unstarted, ...server }) => {
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    const name = drafts.length === 1 ? base : `${base}-${kind}${count > 1 ? `-${count}` : ''}`;
    return {
      name,
      ...(sameAs !== name && { sameAs }),
      format: 'server-json',
      hosts: [],
      ...server,
      ...(unstarted && { unstarted: { ...unstarted, required } }),
    };
  });
}

function whyUnstarted(pkg: RegistryPackage, { packages, fileOnly }: Sources): Unstarted | undefined {
  const built = packages.find(({ registryType }) => registryType !== 'mcpb')?.registryType;
  const kind = built === 'pypi' ? 'Python' : 'npm';
  if (packages.length > 0 && fileOnly)
    return {
      code: 'manifest-only',
      reason: `its ${kind} package is built in this folder; gate the folder to start it`,
    };
  if (packages.includes(pkg)) return { code: 'duplicate', reason: 'it is started from its files' };
  if (built)
    return { code: 'started-elsewhere', reason: `the same server is started from the files of its ${kind} package` };
  if (isStamp(`${pkg.identifier} ${pkg.version}`))
    return { code: 'placeholder-version', reason: 'its version is a placeholder' };
  const reason = packageObstacle(pkg);
  return reason ? { code: 'unusable-package', reason } : undefined;
}

function launched(unstarted: Unstarted | undefined, build: (answer: WordAnswer) => Launch<Word> | undefined) {
  const variables: Variable[] = [];
  return { words: unstarted ? undefined : build(leaveToUser(variables)), variables, unstarted };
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
    const flag = input.name === undefined ? undefined : input.field.get('name').located;
    return value ? [...(flag ? [flag] : []), value] : [];
  }),
  env: writtenPairs(pkg.environmentVariables),
  headers: writtenPairs(pkg.transport.headers),
});

const declaredRemote = ({ field, headers }: RegistryEndpoint): DeclaredServer => ({
  args: [],
  env: {},
  url: field.get('url').located,
  headers: writtenPairs(headers),
});
