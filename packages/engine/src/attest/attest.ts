import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { packTarball } from '@plugproof/artifact';
import { parseTarget } from '@plugproof/artifact/internal';
import { type Report, sha256, writeAtomic } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import type { WorkloadPlan } from '@plugproof/policy/internal';
import { writablePath } from '../paths.ts';
import type { PackageTarget } from '../resolve/load.ts';
import type { Resolved } from '../resolve/resolve.ts';
import type { RunContext } from '../run/context.ts';
import type { TargetSettings } from '../settings.ts';
import { inspectRelease, type ReleaseToSign } from './release.ts';
import { assertKeyHidden, type Signing } from './signing.ts';
import { writeEvidence } from './write.ts';

/** What a gate leaves behind beside its report. */
export interface Attestation {
  readonly release?: ReleaseToSign;
  readonly pack?: { readonly file: string; readonly found: PackageTarget };
}

/** Checks, before anything starts, that the tarball can be kept and the evidence signed, and notes what will be signed. */
export async function prepareAttestation(
  { signing, pack }: { readonly signing?: Signing; readonly pack?: string },
  { sources, targets }: Resolved,
  settings: TargetSettings,
  context: RunContext,
): Promise<Attestation> {
  const found = targets.filter((target) => target.kind === 'package');
  const packed = pack === undefined ? undefined : { file: pack, found: packageToKeep(pack, found, context) };
  if (!signing) return { pack: packed };
  const packages = found
    .filter(({ source }) => source.kind === 'folder')
    .flatMap(({ source, candidate: { dir, formats } }) =>
      (['npm', 'mcpb'] as const)
        .filter((format) => formats.includes(format))
        .map((format) => ({ source, dir, format })),
    );
  const urls = settings.arguments.filter((argument) => parseTarget(argument).kind === 'url');
  const release = await inspectRelease(signing, { sources, packages, written: settings.written, urls }, context);
  return { release, pack: packed };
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

/** Keeps the tested tarball and signs the report. Throws `not-written`. */
export async function attest({ release, pack }: Attestation, report: Report, context: RunContext): Promise<void> {
  // A tarball that failed must not be lying there for the next step to publish.
  const kept = pack && report.verdict === 'pass' ? [await keepTarball(pack.file, pack.found, context)] : [];
  const tarballs = kept.filter(({ source }) => source.kind === 'folder');
  if (release) await writeEvidence(release, { report, tarballs }, context);
}

function packageToKeep(file: string, found: readonly PackageTarget[], { launch, cwd }: RunContext): PackageTarget {
  const packages = found.filter(({ candidate }) => candidate.formats.includes('npm'));
  const [only] = packages;
  if (!only || packages.length > 1)
    throw usage(`--pack needs exactly one npm package among the targets; there are ${packages.length}`);
  if (!/\.(?:tgz|tar\.gz)$/.test(file)) throw usage('--pack writes a tarball, so its name must end in .tgz or .tar.gz');
  if (launch.inPlace) throw usage('--pack keeps the tarball that was tested, and --in-place tests none');
  writablePath(file, cwd, '--pack');
  return only;
}

async function keepTarball(name: string, { source, candidate: { dir }, path }: PackageTarget, context: RunContext) {
  const tested = (await context.installer.testedArchive(path, 'npm')) ?? source.archive;
  const bytes = tested ? readFileSync(tested) : await packTarball(await source.packed(dir));
  const file = resolve(context.cwd, name);
  try {
    writeAtomic(file, bytes, { label: name });
  } catch (error) {
    context.audit.record('write', { outcome: 'failed', file: name });
    throw error;
  }
  context.audit.record('write', { outcome: 'ok', file: name, digest: `sha256:${sha256(bytes)}` });
  return { source, dir, file };
}
