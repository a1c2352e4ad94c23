// Fetches the plugins that a marketplace lists in other repositories, so that each is judged like a local one.
import { posix } from 'node:path';
import { type ArtifactContext, openSource, type Source } from '@plugproof/artifact';
import { parseGitAddress, parseTarget } from '@plugproof/artifact/internal';
import { mapBounded, type NotChecked, PlugproofError } from '@plugproof/core';
import { allowsEndpoint, attempt } from '@plugproof/core/internal';
import type { Listing } from '@plugproof/manifest-schema';
import { type RemoteListing, remoteListings } from '@plugproof/manifest-schema/internal';
import type { Contact } from '../settings.ts';
import { type PackageTarget, packageTarget, type ReadOptions, shownFolder } from './package-target.ts';

const FETCHES_AT_ONCE = 4;

/** The given targets and the plugins that they list. Each source is added to `sources` as soon as it is open. */
export async function followListings(
  given: readonly PackageTarget[],
  options: ReadOptions & { readonly contact: Contact },
  context: ArtifactContext,
  sources: Source[],
): Promise<{ targets: PackageTarget[]; skipped: NotChecked[] }> {
  const entries = given.flatMap((marketplace) =>
    remoteListings(marketplace.source.tree, marketplace.candidate)
      .filter(({ argument }) => mayContact(argument, options.contact))
      .map((remote) => ({ ...remote, marketplace })),
  );
  const places = [...new Set(entries.map(({ argument }) => argument))];
  const opened = await mapBounded(places, FETCHES_AT_ONCE, (argument) => tryOpen(argument, context, sources));

  const listed = new Map<string, PackageTarget>();
  const skipped: NotChecked[] = [];
  for (const { marketplace, ...remote } of entries) {
    const source = opened[places.indexOf(remote.argument)] ?? '';
    if (typeof source === 'string' || !source.tree.list(remote.dir)) {
      const reason = typeof source === 'string' ? source : `${source.label} has no folder "${remote.dir}"`;
      const what = `the listed plugin ${remote.name}`;
      skipped.push({ code: 'unreadable-target', what, reason, target: marketplace.path, required: true });
      continue;
    }
    const folder = shownFolder(source, remote.dir);
    const { formats = [], listings = [] } = listed.get(folder)?.candidate ?? {};
    const candidate = {
      dir: remote.dir,
      formats: [...new Set([...formats, remote.format])],
      listings: [...listings, seenFrom(folder, remote, marketplace)],
    };
    listed.set(folder, { ...packageTarget(source, candidate, 1, options), followed: true });
  }
  // A marketplace may name its own repository, whose plugins were found already.
  for (const { path } of given) listed.delete(path);
  const namesIn = (target: PackageTarget) =>
    entries.filter(({ marketplace }) => marketplace === target).map(({ name }) => name);
  return { targets: [...given.map((target) => withoutUnrun(target, namesIn(target))), ...listed.values()], skipped };
}

/** A file never gets to name a repository on this machine. */
function mayContact(argument: string, { online, hosts }: Contact): boolean {
  if (parseTarget(argument).kind === 'package') return online;
  const endpoint = attempt(() => parseGitAddress(argument))?.endpoint;
  return endpoint !== undefined && (online || allowsEndpoint(hosts, endpoint.host, endpoint.port));
}

/** The source, or why it could not be had. A private repository cannot be told from one that is gone. */
async function tryOpen(argument: string, context: ArtifactContext, sources: Source[]): Promise<Source | string> {
  try {
    const source = await openSource(argument, context);
    sources.push(source);
    return source;
  } catch (error) {
    if (!(error instanceof PlugproofError) || error.code === 'aborted') throw error;
    return error.message;
  }
}

/** The entry as the plugin's readers take it: by a path from the plugin's folder that leads to the marketplace. */
function seenFrom(folder: string, { listing }: RemoteListing, marketplace: PackageTarget): Listing {
  const up = folder.split('/').flatMap((part) => (part ? '..' : []));
  return { ...listing, at: { ...listing.at, file: posix.join(...up, marketplace.folder, listing.at.file) } };
}

/** An entry that was followed has an outcome of its own, and is no longer code that was not run. */
function withoutUnrun(found: PackageTarget, names: readonly string[]): PackageTarget {
  if (names.length === 0) return found;
  return {
    ...found,
    async read() {
      const target = await found.read();
      const readings = target.readings.map((reading) => ({
        ...reading,
        unrun: reading.unrun?.filter(({ kind, name }) => kind !== 'remote-plugin' || !names.includes(name)),
      }));
      return { ...target, readings };
    },
  };
}
