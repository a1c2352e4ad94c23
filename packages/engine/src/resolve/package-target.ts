import { basename, join, posix } from 'node:path';
import type { Source } from '@plugproof/artifact';
import { bundleAt, originOf } from '@plugproof/artifact/internal';
import type { HostId, Snapshot } from '@plugproof/core';
import { joinLabel } from '@plugproof/core/internal';
import { type Candidate, findCandidates, readTarget, type Server, type Target } from '@plugproof/manifest-schema';
import { forTarget } from '../per-target.ts';
import { without } from './written.ts';

/** A package that was found. It is read when its turn comes, so a large repository is never in memory whole. */
export interface PackageTarget {
  readonly kind: 'package';
  readonly source: Source;
  readonly candidate: Candidate;
  /** Its `path` in a report. */
  readonly path: string;
  /** What its files are relative to in a report. */
  readonly folder: string;
  /** How many packages its source holds. */
  readonly siblings: number;
  /** The agent files at the root of its source are reported with it. That holds for one package of a source. */
  readonly carriesSetUp?: boolean;
  /** A marketplace led to it, so the rest of its source reaches no user. */
  readonly followed?: boolean;
  /** The folder that is packed with its bundle's manifest, from its own. */
  readonly bundleRoot?: string;
  read(): Promise<Target>;
}

export interface ReadOptions {
  readonly hosts?: readonly HostId[];
  readonly bin?: string;
  readonly bundleRoot?: string;
  /** The options of one package, where the configuration gives it its own. */
  readonly ofTarget?: (path: string) => ReadOptions | undefined;
}

export function packageTarget(
  source: Source,
  candidate: Candidate,
  siblings: number,
  options: ReadOptions,
): PackageTarget {
  const origin = originOf(source);
  const folder = shownFolder(source, candidate.dir);
  const path = candidate.file ? joinLabel(folder, candidate.file) : folder;
  const { hosts: onlyHosts, bin, bundleRoot } = forTarget(options, path);
  return {
    kind: 'package',
    source,
    candidate,
    folder,
    path,
    bundleRoot,
    siblings,
    read: async () =>
      readTarget({
        ...candidate,
        tree: source.tree,
        files: filesOf(source, candidate.dir, bundleRoot),
        ...(candidate.formats.includes('npm') && (await packedFiles(source, candidate.dir))),
        bundled: origin === 'folder' && candidate.formats.includes('mcpb') ? source.bundled(candidate.dir) : undefined,
        folderName: basename(join(source.root, candidate.dir)),
        shownAs: folder,
        imageReference: source.image?.references[0],
        archiveFlaw: source.flaw,
        origin,
        onlyHosts,
        bin,
      }).then((target) => (bundleRoot === undefined ? target : withoutTwin(target, bundleRoot))),
  };
}

/** A folder in which each bundle with a `bundleRoot` holds the files of that root. */
export function withBundleRoots(source: Source, { ofTarget }: ReadOptions): Source {
  if (!ofTarget || source.kind !== 'folder') return source;
  const bundled = (dir: string) => {
    const root = ofTarget(shownFolder(source, dir))?.bundleRoot;
    return root === undefined ? source.bundled(dir) : bundleAt(source, dir, root);
  };
  return { ...source, bundled };
}

/** As when its manifest lies in the package's own folder: a checkout's `node_modules` is not what will be packed. */
function withoutTwin(target: Target, bundleRoot: string): Target {
  const root = posix.join(target.dir, bundleRoot, '.').replace(/^\.$/, '');
  const candidates = findCandidates(target.tree, { origin: target.origin });
  if (!candidates.some(({ dir, formats }) => dir === root && formats.includes('npm'))) return target;
  const unstarted = { code: 'started-elsewhere', reason: 'its code is started as the npm package' } as const;
  const stopped = (server: Server): Server =>
    server.format === 'mcpb' && server.words ? { ...server, launch: undefined, words: undefined, unstarted } : server;
  return { ...target, servers: target.servers.map(stopped) };
}

/** To the readers, what a bundle takes from its root is like a build that git ignores: not in the tree, but there. */
function filesOf(source: Source, dir: string, bundleRoot: string | undefined): Snapshot {
  const files = source.tree.below(dir);
  if (bundleRoot === undefined || source.kind !== 'folder') return files;
  const bundle = source.bundled(dir);
  const isInBundle = (path: string) => Boolean(bundle.entry(path) ?? bundle.list(path));
  return { ...without(files, []), leftOut: (path) => files.leftOut(path) || (!files.entry(path) && isInBundle(path)) };
}

export function shownFolder({ kind, label }: Source, dir: string): string {
  const base = kind === 'file' ? posix.dirname(label) : label;
  return dir === '' ? base : joinLabel(base, dir);
}

async function packedFiles(source: Source, dir: string): Promise<Pick<Target, 'packed' | 'packedByNpm12'>> {
  const packed = await source.packed(dir);
  return { packed, packedByNpm12: await source.packedByNpm12?.(dir, packed) };
}
