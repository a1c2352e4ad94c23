import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { packTarball } from '@plugproof/artifact';
import { PlugproofError, type Report, sha256, writeAtomic } from '@plugproof/core';
import { assertKeyHidden, inspectRelease, type Signing, writeEvidence } from '../evidence.ts';
import { isUrl } from '../job/job.ts';
import type { FoundTarget } from '../load.ts';
import { writablePath } from '../outputs.ts';
import type { Planned } from './planning.ts';

export interface Releasing {
  readonly signing?: Signing;
  readonly pack?: string;
  readonly written: readonly string[];
}

/** Checks, before anything starts, that the tarball can be kept and the evidence signed. Gives the step that does both. */
export async function prepareRelease(
  planned: Planned,
  { signing, pack, written }: Releasing,
): Promise<(report: Report) => Promise<void>> {
  const { job, wanted, plan } = planned;
  const { context, sources, options } = job;
  const found = job.targets.filter((target) => target.source !== undefined);
  const packages = found.filter(({ candidate }) => candidate.formats.includes('npm'));
  const [only] = packages;
  if (pack !== undefined) {
    if (packages.length !== 1)
      throw new PlugproofError(
        'usage',
        `--pack needs exactly one npm package among the targets; there are ${packages.length}`,
      );
    if (!/\.(?:tgz|tar\.gz)$/.test(pack))
      throw new PlugproofError('usage', '--pack writes a tarball, so its name must end in .tgz or .tar.gz');
    if (options.inPlace)
      throw new PlugproofError('usage', '--pack keeps the tarball that was tested, and --in-place tests none');
    writablePath(pack, context.cwd, '--pack');
  }
  if (signing) {
    assertKeyHidden(signing, {
      variables: plan.servers.flatMap(({ secrets }) => secrets),
      mounts: wanted.flatMap(({ recipe }) => recipe?.exposed ?? []),
    });
  }
  const folders = found
    .filter(({ source }) => source.kind === 'folder')
    .flatMap(({ source, candidate: { dir, formats } }) =>
      (['npm', 'mcpb'] as const)
        .filter((format) => formats.includes(format))
        .map((format) => ({ source, dir, format })),
    );
  const release =
    signing &&
    (await inspectRelease(
      signing,
      { sources, packages: folders, written, urls: options.targets?.filter(isUrl) },
      context,
    ));
  return async (report) => {
    // A tarball that failed must not be lying there for the next step to publish.
    const kept =
      pack !== undefined && only && report.verdict === 'pass' ? await keepTarball(only, pack, planned) : undefined;
    const tarballs =
      kept && only?.source.kind === 'folder' ? [{ source: only.source, dir: only.candidate.dir, file: kept }] : [];
    if (release) await writeEvidence(release, { report, tarballs }, context);
  };
}

async function keepTarball(found: FoundTarget, name: string, { job: { context }, stager }: Planned): Promise<string> {
  const { source, candidate } = found;
  const staging = await stager.staged(found);
  const tested = (staging?.status === 'staged' ? staging.staged.tarball : undefined) ?? source.archive;
  const bytes = tested ? readFileSync(tested) : await packTarball(await source.packed(candidate.dir));
  const path = resolve(context.cwd, name);
  try {
    writeAtomic(path, bytes, { label: name });
  } catch (error) {
    context.audit.record('write', { outcome: 'failed', file: name });
    throw error;
  }
  context.audit.record('write', { outcome: 'ok', file: name, digest: `sha256:${sha256(bytes)}` });
  return path;
}
