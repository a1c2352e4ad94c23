import { join } from 'node:path';
import { changesSince, gitState, gitTags, lookUpAdvisories, type Source } from '@plugproof/artifact';
import { type Area, areaOf, type Finding, type HostSupport, type NotChecked, PlugproofError } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { applyRules, type Facts, type Scope, STATIC_AREAS, scanFiles, staticRules } from '@plugproof/rules';
import type { FoundTarget } from '../load.ts';
import { foreignHosts } from './compatibility.ts';
import type { Job, JobTarget } from './job.ts';
import { type ScreenAhead, screenAhead } from './screen-ahead.ts';

/** A target with all that its files say about it. */
export interface Examined {
  readonly found: JobTarget;
  readonly target: Target;
  readonly scope: Scope;
  /** Before any waiver. */
  readonly findings: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
  readonly areas: readonly Area[];
  readonly foreign: readonly HostSupport[];
}

/** Facts that cost a look at git are gathered once for each source. */
interface SourceFacts {
  readonly tags?: readonly string[];
  readonly dirty?: boolean;
  readonly screen?: ScreenAhead;
  readonly changes?: Awaited<ReturnType<typeof changesSince>>;
}

export const wants = ({ options: { only } }: Job, area: Area): boolean => !only || only.includes(area);

/** Yields one target at a time, so that a caller who is done with it lets its memory go. */
export async function* examineAll(job: Job): AsyncGenerator<Examined> {
  const known = new Map<Source, SourceFacts>();
  try {
    for (const [index, found] of job.targets.entries()) {
      // Reading is synchronous; this lets a signal through.
      if (index % 16 === 15) await new Promise(setImmediate);
      job.context.signal?.throwIfAborted();
      job.context.progress({ type: 'step', target: found.path, message: 'reading' });
      if (found.source && !known.has(found.source)) known.set(found.source, await sourceFacts(found.source, job));
      yield await examine(found, job, found.source && known.get(found.source));
    }
  } finally {
    for (const { screen } of known.values()) screen?.stop();
  }
}

async function sourceFacts(source: Source, job: Job): Promise<SourceFacts> {
  const {
    options: { since },
    context,
  } = job;
  if (source.kind !== 'folder') return {};
  const tags = gitTags(source.root);
  // Asking git costs a process, and matters only when there is a tag to disagree with.
  const dirty = tags?.length
    ? Boolean((await gitState(source.root, context).catch(() => undefined))?.dirty.length)
    : undefined;
  const changes = since === undefined ? undefined : await changesSince(source.root, since, context);
  return { tags, dirty, changes, screen: screenAhead(source, job) };
}

async function examine(found: JobTarget, job: Job, source: SourceFacts = {}): Promise<Examined> {
  const target = await found.read();
  // An archive's name changes with each release, and a baseline must still know its findings.
  const scope = {
    path: found.path,
    folder: found.folder,
    identity: target.origin === 'archive' ? target.name : undefined,
  };
  const notChecked: NotChecked[] = [];
  const skip = (gap: NotChecked) => notChecked.push({ ...gap, target: found.path });
  const facts = found.source ? await gatherFacts(found, target, job, source, skip) : { target };
  const areas = found.source ? STATIC_AREAS : found.from === 'file' ? (['security'] as const) : [];
  // The trust score and the policy need the security findings, and the matrix the manifest's, whatever is shown.
  const rules = found.source
    ? staticRules
    : staticRules.filter((rule) => areas.some((area) => area === areaOf(rule.id)));
  const { screen } = source;
  if (screen) scanFiles(target, (path) => screen.mark(target.dir === '' ? path : `${target.dir}/${path}`));
  const findings = applyRules(rules, facts, scope);
  return { found, target, scope, findings, notChecked, areas, foreign: await foreignHosts(target) };
}

async function gatherFacts(
  found: FoundTarget,
  target: Target,
  job: Job,
  { tags, dirty, changes }: SourceFacts,
  skip: (gap: NotChecked) => void,
): Promise<Partial<Facts>> {
  const folder = join(found.source.root, found.candidate.dir);
  if (job.options.since !== undefined && !changes) {
    skip({
      what: `changes since ${job.options.since}`,
      reason: 'only a folder has a git history',
      area: 'metadata',
      required: true,
    });
  }
  return {
    target,
    git: tags && { tags, dirty, packages: found.siblings },
    since: await changes?.below(folder),
    advisories: wants(job, 'dependencies') ? await advisoriesOf(target, folder, job, skip) : undefined,
  };
}

async function advisoriesOf(
  target: Target,
  folder: string,
  { options, context }: Job,
  skip: (gap: NotChecked) => void,
) {
  const { dependencies, optionalDependencies } = target.packageJson ?? {};
  const depends = [dependencies, optionalDependencies].some((list) => list && Object.keys(list).length > 0);
  // A package that bundles everything can still have advisories of its own.
  if (!depends && !(options.online && target.packageJson)) return undefined;
  const gap = { what: 'known advisories', area: 'dependencies' } as const;
  if (!options.online) {
    skip({ ...gap, reason: 'the look-up needs --online' });
    return undefined;
  }
  try {
    return await lookUpAdvisories(target.packed ?? target.files, context, target.origin === 'folder' ? { folder } : {});
  } catch (error) {
    if (!(error instanceof PlugproofError) || error.code === 'aborted') throw error;
    skip({ ...gap, reason: error.message, required: true });
    return undefined;
  }
}
