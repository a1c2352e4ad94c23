import { basename, join, posix } from 'node:path';
import type { Source } from '@plugproof/artifact';
import { originOf } from '@plugproof/artifact/internal';
import type { HostId } from '@plugproof/core';
import { joinLabel } from '@plugproof/core/internal';
import { type Candidate, readTarget, type Target } from '@plugproof/manifest-schema';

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
  read(): Promise<Target>;
}

export interface ReadOptions {
  readonly hosts?: readonly HostId[];
  readonly bin?: string;
}

export function packageTarget(
  source: Source,
  candidate: Candidate,
  siblings: number,
  { hosts: onlyHosts, bin }: ReadOptions,
): PackageTarget {
  const origin = originOf(source);
  const folder = shownFolder(source, candidate.dir);
  return {
    kind: 'package',
    source,
    candidate,
    folder,
    path: candidate.file ? joinLabel(folder, candidate.file) : folder,
    siblings,
    read: async () =>
      readTarget({
        ...candidate,
        tree: source.tree,
        files: source.tree.below(candidate.dir),
        ...(candidate.formats.includes('npm') && (await packedFiles(source, candidate.dir))),
        bundled: origin === 'folder' && candidate.formats.includes('mcpb') ? source.bundled(candidate.dir) : undefined,
        folderName: basename(join(source.root, candidate.dir)),
        shownAs: folder,
        archiveFlaw: source.flaw,
        origin,
        onlyHosts,
        bin,
      }),
  };
}

export function shownFolder({ kind, label }: Source, dir: string): string {
  const base = kind === 'file' ? posix.dirname(label) : label;
  return dir === '' ? base : joinLabel(base, dir);
}

async function packedFiles(source: Source, dir: string): Promise<Pick<Target, 'packed' | 'packedByNpm12'>> {
  const packed = await source.packed(dir);
  return { packed, packedByNpm12: await source.packedByNpm12?.(dir, packed) };
}
