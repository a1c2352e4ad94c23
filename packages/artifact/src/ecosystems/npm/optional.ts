import { realpathSync } from 'node:fs';
import { posix } from 'node:path';
import { isObject, type JsonObject } from '@plugproof/core';
import satisfies from 'semver/functions/satisfies.js';
import { findProgram, trustedPath } from '../../find-program.ts';
import type { InstallContext } from './context.ts';
import type { Locked } from './lockfile.ts';
import { installedDependencies, strings, textOrEmpty } from './manifest.ts';

interface Edge {
  /** Locations in the lockfile. The project's is empty. */
  readonly from: string;
  readonly to: string;
  readonly required: boolean;
}

/**
 * The packages that npm would install: not the optional ones for other platforms, nor what only those need. Undefined
 * where that depends on the version of npm, or on which Node runs it.
 */
export function packagesToInstall(
  packages: readonly Locked[],
  project: JsonObject,
  context: InstallContext,
): readonly Locked[] | undefined {
  const optional = packages.filter(({ entry }) => entry.optional);
  const foreign = new Set(
    optional.filter(({ entry }) => !fitsPlatform(entry, context)).map(({ location }) => location),
  );
  if (optional.some(({ location, entry }) => !foreign.has(location) && !surelyFitsEngines(entry, context)))
    return undefined;
  if (foreign.size === 0) return packages;

  const edges = edgesOf(new Map([['', project], ...packages.map(({ location, entry }) => [location, entry] as const)]));
  const kept = new Set(['']);
  for (const location of kept) for (const { to } of edges.get(location) ?? []) if (!foreign.has(to)) kept.add(to);
  const incoming = new Map<string, Edge[]>();
  for (const edge of [...edges.values()].flat()) incoming.get(edge.to)?.push(edge) ?? incoming.set(edge.to, [edge]);
  const isClear = ({ location }: Locked): boolean => {
    const all = incoming.get(location) ?? [];
    const required = all.filter((edge) => edge.required);
    const isNeeded = required.some(({ from }) => kept.has(from));
    if (foreign.has(location)) return !isNeeded;
    return kept.has(location) ? isNeeded || required.length === 0 : all.length === 1 && required.length === 1;
  };
  return packages.every(isClear) ? packages.filter(({ location }) => kept.has(location)) : undefined;
}

/** What each package depends on, found as Node finds it. */
function edgesOf(entries: ReadonlyMap<string, JsonObject>): Map<string, Edge[]> {
  const find = (name: string, folder: string): string | undefined => {
    const location = posix.join(folder, 'node_modules', name);
    if (entries.has(location)) return location;
    return folder === '' || folder === '.' ? undefined : find(name, posix.dirname(folder));
  };
  const has = (list: unknown, name: string) => isObject(list) && Object.hasOwn(list, name);
  const edgesFrom = (from: string, entry: JsonObject): Edge[] =>
    [...new Map(installedDependencies(entry)).keys()].flatMap((name) => {
      const meta = isObject(entry.peerDependenciesMeta) && entry.peerDependenciesMeta[name];
      const isOptionalPeer = isObject(meta) && meta.optional && !has(entry.dependencies, name);
      const to = find(name, from);
      return to ? { from, to, required: !has(entry.optionalDependencies, name) && !isOptionalPeer } : [];
    });
  return new Map([...entries].map(([from, entry]) => [from, edgesFrom(from, entry)]));
}

function fitsPlatform({ os, cpu, libc }: JsonObject, { platform }: InstallContext): boolean {
  const system = platform?.os ?? process.platform;
  if (!allows(os, system) || !allows(cpu, platform?.cpu ?? process.arch)) return false;
  return !libc || (system === 'linux' && allows(libc, platform?.libc ?? ownLibc()));
}

/** A list such as `["linux"]` or `["!win32"]`. */
function allows(declared: unknown, value: string): boolean {
  const list = strings([declared].flat());
  if (list.join() === 'any') return true;
  return !list.includes(`!${value}`) && (list.includes(value) || list.every((item) => item.startsWith('!')));
}

let libcName: string | undefined;

export function ownLibc(): string {
  // Otherwise the report looks up the name of each open socket's address.
  const report = Object.assign(process.report, { excludeNetwork: true });
  libcName ??= (report.getReport() as { header: JsonObject }).header.glibcVersionRuntime ? 'glibc' : 'musl';
  return libcName;
}

/** npm leaves out an optional package whose `engines` do not fit npm itself, or the Node on the PATH. */
function surelyFitsEngines({ engines }: JsonObject, { env }: InstallContext): boolean {
  if (!isObject(engines)) return true;
  if (engines.npm) return false;
  if (!engines.node) return true;
  const node = findProgram('node', trustedPath(env));
  const isOurs = node !== undefined && realpathSync(node) === realpathSync(process.execPath);
  return isOurs && satisfies(process.version, textOrEmpty(engines.node), { includePrerelease: true });
}
