import { contentDigest, dirHash, type Report, type Snapshot } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { type Check, failed, passed } from './check.ts';
import type { Artifact, Content, FilesArtifact, PackedPackage } from './statement.ts';

/** What a verifier has in hand. */
export interface Candidate {
  readonly kind: Artifact['kind'];
  readonly name: string;
  /** It is a container image: `sha256` is its digest, and `content` is its configuration, which names every layer. */
  readonly isImage?: boolean;
  /** Of the archive, the file or the URL, as hex. */
  readonly sha256?: string;
  /** A folder's or an archive's files, less `excluded`. */
  content?(excluded: readonly string[]): Content;
  /** What would be packed from a folder inside it, less `excluded`. Undefined when there is no package there. */
  packed?(pack: Pick<PackedPackage, 'dir' | 'format'>, excluded: readonly string[]): Promise<Content | undefined>;
  /** What a folder holds on disk that `content` leaves out, and the files among those that a host would load. */
  readonly ignored?: {
    readonly paths: readonly string[];
    readonly loadedByHosts: readonly string[];
    /** Those of `paths` that must have been there at signing. */
    readonly hidden?: readonly string[];
  };
}

export const contentOf = (snapshot: Snapshot): Content => ({
  dirHash: dirHash(snapshot),
  contentDigest: contentDigest(snapshot),
});

const MAX_NAMED = 50;

/** What a candidate turned out to be: the artifact with this index, or the package that is packed from `dir` in it. */
export interface Match {
  readonly artifact: number;
  readonly dir?: string;
}

type Comparison = { readonly same: string; readonly dir?: string } | { readonly differs: string } | undefined;

export async function checkSubject(
  artifacts: readonly Artifact[],
  candidate: Candidate,
  { targets }: Report,
): Promise<{ readonly check: Check; readonly match?: Match }> {
  let closest: string | undefined;
  for (const [index, artifact] of artifacts.entries()) {
    const comparison = await compare(artifact, candidate);
    if (comparison && 'same' in comparison)
      return {
        check: checkIgnored(artifact, candidate, comparison.same),
        match: { artifact: index, dir: comparison.dir },
      };
    closest ??= comparison?.differs;
  }
  // The likely cause is another version, which a name such as `.` or `npm:notes` does not show.
  const [only] = targets.length === 1 ? targets : [];
  const names = only?.version ? `${only.name} ${only.version}` : artifacts.map((artifact) => artifact.name).join(', ');
  const check = failed(
    'subject',
    'other-subject',
    `${candidate.name} is not the target that was tested: ${closest ?? `its digest differs from that of ${names}`}`,
  );
  return { check };
}

/** A digest says nothing of ignored files, so each is named, and one that a host would load, or that is new, fails the check. */
function checkIgnored(artifact: Artifact, { name, ignored }: Candidate, same: string): Check {
  const written = artifact.kind === 'folder' ? (artifact.excluded ?? []) : [];
  const unsigned = (paths: readonly string[] = []) => paths.filter((path) => !written.includes(path));
  const [paths, loaded] = [unsigned(ignored?.paths), unsigned(ignored?.loadedByHosts)];
  if (loaded.length > 0) {
    const reason = `an ignore rule hides files that a host would load, and they were not signed: ${some(loaded)}`;
    return failed('subject', 'other-subject', `${name} is not the target that was tested: ${reason}`);
  }
  const known = artifact.kind === 'folder' ? artifact.hidden : undefined;
  const added = known ? unsigned(ignored?.hidden).filter((path) => !known.includes(path)) : [];
  if (added.length > 0) {
    const reason = `an ignore file hides what was added after signing: ${some(added)}`;
    return failed('subject', 'other-subject', `${name} is not the target that was tested: ${reason}`);
  }
  const check = passed('subject', `${name} ${same}`);
  const packed = artifact.kind === 'folder' && artifact.packages?.length ? ', but for what a package ships' : '';
  return paths.length > 0 ? { ...check, detail: [`ignored, and so not covered${packed}: ${some(paths)}`] } : check;
}

const some = (paths: readonly string[]): string =>
  paths.slice(0, MAX_NAMED).join(', ') + (paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : '');

async function compare(artifact: Artifact, candidate: Candidate): Promise<Comparison> {
  const sameBytes = artifact.sha256 !== undefined && artifact.sha256 === candidate.sha256;
  if (artifact.kind === 'remote' || candidate.kind === 'remote') {
    const same = sameBytes && artifact.kind === candidate.kind;
    if (same) return { same: 'is the address that was tested; what answers there may have changed since' };
    return artifact.name === candidate.name ? { differs: 'the query of the address differs' } : undefined;
  }
  if (sameBytes)
    return {
      same: `is the ${candidate.isImage ? 'image' : artifact.kind} that was tested (sha256:${candidate.sha256})`,
    };
  const content = candidate.content?.(candidate.kind === 'folder' ? (artifact.excluded ?? []) : []);
  if (!content || artifact.kind === 'file') return undefined;
  // Pushing a saved image compresses its layers, and so changes its digest.
  if (candidate.isImage)
    return artifact.kind === 'archive' && sameContent(artifact, content)
      ? {
          same: `has the configuration and the layers that were tested, under another digest (sha256:${candidate.sha256})`,
        }
      : undefined;
  if (candidate.kind === 'folder') return compareFolder(artifact, candidate, content);
  if (artifact.kind === 'archive') {
    return sameContent(artifact, content) ? { differs: 'it holds the same files, but is another archive' } : undefined;
  }
  const tarball = artifact.packages?.find((pack) => pack.sha256 && pack.sha256 === candidate.sha256);
  if (tarball) return { same: `is the tarball that was tested (sha256:${candidate.sha256})`, dir: tarball.dir };
  // The gate was given a folder, and npm's own tarball of it differs from ours in compression and headers.
  const same = `holds exactly the files that were tested (dirHash:${content.dirHash})`;
  if (sameContent(artifact, content)) return { same };
  const repacked = artifact.packages?.find((signed) => sameContent(signed, content));
  return repacked && { same, dir: repacked.dir };
}

async function compareFolder(artifact: FilesArtifact, candidate: Candidate, content: Content): Promise<Comparison> {
  if (artifact.dirHash !== content.dirHash) return undefined;
  if (!sameContent(artifact, content)) return { differs: 'an execute bit or a symbolic link has changed' };
  const excluded = artifact.excluded ?? [];
  for (const pack of artifact.packages ?? []) {
    const packed = await candidate.packed?.(pack, excluded);
    if (!packed || !sameContent(pack, packed)) {
      return {
        differs: `files that git ignores and ${pack.format} ships have changed in ${pack.dir || 'the package'}`,
      };
    }
  }
  const aside = excluded.length > 0 ? `, apart from ${plural(excluded.length, 'file')} that the gate wrote` : '';
  return { same: `holds exactly the files that were tested (dirHash:${content.dirHash})${aside}` };
}

const sameContent = (a: Content, b: Content): boolean => a.dirHash === b.dirHash && a.contentDigest === b.contentDigest;
