import type { Source } from '@plugproof/artifact';
import { bundleAt, originOf } from '@plugproof/artifact/internal';
import { LIMITS, readBounded, redact, type Snapshot, sha256 } from '@plugproof/core';
import { type Artifact, type Candidate, contentOf, type PackedPackage } from '@plugproof/evidence-signing';
import { without } from '../resolve/written.ts';

type Pack = Pick<PackedPackage, 'dir' | 'format' | 'root'>;

export const packedFiles = async (source: Source, { dir, format, root }: Pack): Promise<Snapshot> =>
  format === 'npm' ? source.packed(dir) : root === undefined ? source.bundled(dir) : bundleAt(source, dir, root);

export const fileDigest = (path: string): string => sha256(readBounded(path, LIMITS.archiveBytes));

export function bytesDigest(source: Source): string | undefined {
  if (source.image) return source.image.locked.digest.replace(/^sha256:/, '');
  if (source.archive) return fileDigest(source.archive);
  return source.file === undefined ? undefined : sha256(source.tree.read(source.file));
}

/** The name leaves out what may be a credential. */
export function remoteOf(url: string): Artifact {
  const { origin, pathname, search } = new URL(url);
  return { kind: 'remote', name: redact(origin + pathname), sha256: sha256(origin + pathname + search) };
}

/** `ignored` is left out as well as what the evidence excludes. */
export const candidateOf = (source: Source, ignored: readonly string[]): Candidate => ({
  kind: originOf(source),
  name: source.label,
  isImage: source.image !== undefined,
  sha256: bytesDigest(source),
  content: (excluded) => contentOf(without(source.tree, [...excluded, ...ignored])),
  packed: async (pack, excluded) =>
    contentOf(without(await packedFiles(source, pack), [...excluded, ...ignored], pack.dir)),
});
