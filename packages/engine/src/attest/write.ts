import { packTarball, type Source } from '@plugproof/artifact';
import { contentDigest, PlugproofError, type Report, reasonOf, sha256, writeAtomic } from '@plugproof/core';
import { withoutTimes } from '@plugproof/core/internal';
import { type Artifact, type Predicate, type Statement, signStatement, statementOf } from '@plugproof/evidence-signing';
import type { Context } from '../context.ts';
import { pathsWithin } from '../paths.ts';
import type { ReleaseToSign, SignedSource } from './release.ts';
import { bytesDigest, fileDigest } from './subjects.ts';

export interface Tested {
  readonly report: Report;
  /** The tarballs that were packed from folders and installed. A package with none is packed here, to the same bytes. */
  readonly tarballs?: readonly { readonly source: Source; readonly dir: string; readonly file: string }[];
  readonly wheels?: readonly Artifact[];
  readonly installs?: Predicate['installs'];
  /** The absolute paths of the archives that were kept. Some have a name that was not known beforehand. */
  readonly written?: readonly string[];
}

/** Signs the report, whatever its verdict. Throws `not-written`. */
export async function writeEvidence(release: ReleaseToSign, tested: Tested, context: Context): Promise<Statement> {
  const { signer, evidenceFile, options } = release.signing;
  const event = { file: options.evidence, key: signer.fingerprint, verdict: tested.report.verdict };
  try {
    const artifacts: Artifact[] = [];
    for (const source of release.sources) artifacts.push(await finalArtifact(source, tested));
    const statement = statementOf({
      createdAt: context.now().toISOString(),
      artifacts: [...artifacts, ...(tested.wheels ?? []), ...release.remotes],
      allowDirty: options.allowDirty === true,
      allowUntagged: options.allowUntagged === true,
      audit: context.audit.head?.(),
      installs: tested.installs,
      report: withoutTimes(tested.report),
    });
    const text = `${JSON.stringify(await signStatement(statement, signer))}\n`;
    context.signal?.throwIfAborted();
    writeAtomic(evidenceFile, text, { label: options.evidence });
    context.audit.record('signature', { outcome: 'ok', ...event, digest: `sha256:${sha256(text)}` });
    return statement;
  } catch (cause) {
    const named = cause instanceof PlugproofError && cause.code === 'not-written';
    const reason = named ? cause.message : `${options.evidence}: ${reasonOf(cause)}`;
    context.audit.record('signature', { outcome: 'failed', ...event, reason });
    throw new PlugproofError('not-written', reason, { cause });
  }
}

async function finalArtifact(
  { source, artifact: before, files, packages }: SignedSource,
  { tarballs, written = [] }: Tested,
): Promise<Artifact> {
  const excluded = before.excluded && [...new Set([...before.excluded, ...pathsWithin(source.root, written)])].sort();
  const artifact = { ...before, excluded };
  const unchanged =
    artifact.kind === 'folder'
      ? contentDigest(files) === artifact.contentDigest &&
        packages.every((each) => contentDigest(each.files) === each.pack.contentDigest)
      : bytesDigest(source) === artifact.sha256;
  if (!unchanged) throw new Error(`${artifact.name} changed while it was being tested`);
  if (packages.length === 0) return artifact;
  const packs = [];
  for (const { pack, files: packed } of packages) {
    const file = tarballs?.find((each) => each.source === source && each.dir === pack.dir)?.file;
    if (pack.format !== 'npm') packs.push(pack);
    else packs.push({ ...pack, sha256: file ? fileDigest(file) : sha256(await packTarball(packed)) });
  }
  return { ...artifact, packages: packs };
}
