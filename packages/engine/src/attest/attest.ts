import { basename, resolve } from 'node:path';
import { openSource } from '@plugproof/artifact';
import { parseTarget } from '@plugproof/artifact/internal';
import type { Report } from '@plugproof/core';
import { type Artifact, contentOf } from '@plugproof/evidence-signing';
import type { WorkloadPlan } from '@plugproof/policy/internal';
import type { Inspected } from '../inspect/inspect.ts';
import type { PackageTarget } from '../resolve/load.ts';
import type { Resolved } from '../resolve/resolve.ts';
import type { RunContext } from '../run/context.ts';
import type { TargetSettings } from '../settings.ts';
import { keepArchives, planPack, type ToKeep } from './pack.ts';
import { inspectRelease, type ReleaseToSign } from './release.ts';
import { assertKeyHidden, type Signing } from './signing.ts';
import { fileDigest } from './subjects.ts';
import { type Planned, testedInstalls } from './tested-installs.ts';
import { writeEvidence } from './write.ts';

export { archivesAt } from './pack.ts';

/** What a gate leaves behind beside its report. */
export interface Attestation {
  readonly release?: ReleaseToSign;
  readonly pack: readonly ToKeep[];
  readonly planned: Planned;
  /** The packages in folders. */
  readonly packages: readonly PackageTarget[];
}

/** Checks, before anything starts, that the archives can be kept and the evidence signed, and notes what will be signed. */
export async function prepareAttestation(
  { signing, pack, run = true }: { readonly signing?: Signing; readonly pack?: string; readonly run?: boolean },
  {
    sources,
    targets,
    inspected,
    plan,
  }: Pick<Resolved, 'sources' | 'targets'> & { readonly inspected: readonly Inspected[]; readonly plan: WorkloadPlan },
  settings: TargetSettings,
  context: RunContext,
): Promise<Attestation> {
  const found = inspected.flatMap(({ found }) =>
    found.kind === 'package' && found.source.kind === 'folder' ? found : [],
  );
  const unsigned = {
    pack: pack === undefined ? [] : planPack(pack, inspected, run, context),
    packages: found,
    planned: { workloads: plan.workloads, targets },
  };
  if (!signing) return unsigned;
  const packages = found.flatMap(({ source, candidate: { dir, formats }, bundleRoot }) =>
    (['npm', 'mcpb'] as const)
      .filter((format) => formats.includes(format))
      .map((format) => ({ source, dir, format, root: format === 'mcpb' ? bundleRoot : undefined })),
  );
  const urls = settings.arguments.filter((argument) => parseTarget(argument).kind === 'url');
  const release = await inspectRelease(signing, { sources, packages, written: settings.written, urls }, context);
  return { ...unsigned, release };
}

/** Refuses a plan in which a workload could read the signing key. */
export function hideKeyFrom({ workloads }: WorkloadPlan, signing: Signing): void {
  assertKeyHidden(signing, {
    variables: workloads.flatMap(({ secrets }) => secrets),
    mounts: workloads.flatMap(({ installs, sharedPaths = [] }) => [
      ...installs.flatMap((each) => (each.kind === 'in-place' ? each.mounts : [])),
      ...sharedPaths.map(({ path }) => path),
    ]),
  });
}

/** Keeps the tested archives, signs the report, and gives the names of what was kept. Throws `not-written`. */
export async function attest(
  { release, pack, packages, planned }: Attestation,
  report: Report,
  context: RunContext,
): Promise<string[]> {
  // An archive that failed must not be lying there for the next step to publish.
  const kept = report.verdict === 'pass' ? await keepArchives(pack, context) : [];
  const pathOf = ({ file }: (typeof kept)[number]) => resolve(context.cwd, file);
  if (release) {
    const tarballs = kept
      .filter(({ format }) => format === 'npm')
      .map((each) => ({ source: each.found.source, dir: each.found.candidate.dir, file: pathOf(each) }));
    const wheels = await builtWheels(packages, context);
    const installs = await testedInstalls(planned, release, context);
    await writeEvidence(release, { report, tarballs, wheels, installs, written: kept.map(pathOf) }, context);
  }
  return kept.map(({ file }) => file);
}

/** Only a build can make a wheel, so a verifier cannot pack one again: each is signed as an archive of its own. */
async function builtWheels(packages: readonly PackageTarget[], context: RunContext): Promise<Artifact[]> {
  const wheels: Artifact[] = [];
  for (const { path } of packages) {
    const file = await context.installer.testedArchive(path, 'pypi');
    if (!file) continue;
    const source = await openSource(file, context);
    try {
      wheels.push({
        kind: 'archive',
        name: basename(file),
        builtFrom: path,
        sha256: fileDigest(file),
        ...contentOf(source.tree),
      });
    } finally {
      await source.close();
    }
  }
  return wheels;
}
