import { join } from 'node:path';
import { changesSince, type GitChanges, gitState, gitTags, type Source } from '@plugproof/artifact';
import { ECOSYSTEMS } from '@plugproof/artifact/internal';
import { type ComingRelease, type NotChecked, PlugproofError } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { applyRules, type Facts, staticRules } from '@plugproof/rules';
import { missingFactGaps } from '@plugproof/rules/internal';
import type { Context } from '../context.ts';
import type { StampedTarget } from '../resolve/stamp.ts';
import type { JudgingSettings } from '../settings.ts';
import { comingReleases } from './coming-release.ts';

/** What git and the release tools say of a source. */
export interface History {
  readonly tags?: readonly string[];
  /** Whether the working tree differs from HEAD. Git is asked on the first call. */
  readonly isDirty?: () => Promise<boolean>;
  readonly changes?: GitChanges;
  readonly comingRelease?: (target: Target) => ComingRelease | undefined;
}

interface Gathered {
  readonly facts: Partial<Facts>;
  readonly notChecked: readonly NotChecked[];
}

export async function readHistory(source: Source, { since }: JudgingSettings, context: Context): Promise<History> {
  if (source.kind !== 'folder') return {};
  let dirty: Promise<boolean> | undefined;
  const askGit = async () => Boolean((await gitState(source.root, context).catch(() => undefined))?.dirty.length);
  return {
    tags: gitTags(source.root),
    comingRelease: comingReleases(source),
    isDirty: () => (dirty ??= askGit()),
    changes: since === undefined ? undefined : await changesSince(source.root, since, context),
  };
}

/** The facts for the static rules, and a gap for each that could not be had. */
export async function gatherFacts(
  found: StampedTarget,
  target: Target,
  { tags, isDirty, changes, comingRelease }: History,
  settings: JudgingSettings,
  context: Context,
): Promise<Gathered & { readonly coming?: ComingRelease }> {
  const folder = join(found.source.root, found.candidate.dir);
  const advisories = await lookUpAdvisories(target, folder, settings, context);
  const own = [...advisories.notChecked];
  if (settings.since !== undefined && !changes) {
    const what = `changes since ${settings.since}`;
    own.push({ code: 'missing-facts', what, reason: NO_HISTORY, area: 'metadata', required: true });
  }
  // These are the same for every package of a source, so they name no target and are listed once.
  const shared = missingFactGaps(staticRules, {
    git: tags ? undefined : found.source.kind === 'folder' ? `there is no git repository` : NO_HISTORY,
    since: settings.since !== undefined ? undefined : found.source.kind === 'folder' ? 'it needs --since' : NO_HISTORY,
  });
  const coming = found.stamped ? undefined : comingRelease?.(target);
  const git = tags && { tags, packages: found.siblings, uncommittedVersion: coming?.by === 'semantic-release' };
  // Asking git costs a process, and matters only when a tag disagrees with the files.
  const disagrees = git?.tags.length && applyRules(tagRules(), { target, git }, found).length > 0;
  return {
    coming,
    facts: {
      ...advisories.facts,
      target,
      git: git && disagrees ? { ...git, dirty: await isDirty?.() } : git,
      // A version that a tool is going to raise need not have changed yet.
      since: coming ? undefined : changes?.below(folder),
    },
    notChecked: [...own.map((gap) => ({ ...gap, target: found.path })), ...shared],
  };
}

const tagRules = () => staticRules.filter(({ needs }) => needs.includes('git'));

const NO_HISTORY = 'only a folder has a git history';

async function lookUpAdvisories(
  target: Target,
  folder: string,
  { only, online }: JudgingSettings,
  context: Context,
): Promise<Gathered> {
  const files = target.packed ?? target.files;
  // A package that bundles everything can still have advisories of its own.
  const ecosystem = ECOSYSTEMS.find(
    ({ hasDependencies, specsOf }) => hasDependencies?.(files) || (online && specsOf?.(files).length),
  );
  if (!ecosystem?.advisories || (only && !only.includes('dependencies'))) return { facts: {}, notChecked: [] };
  const gap = { code: 'advisories', what: 'known advisories', area: 'dependencies' } as const;
  if (!online) return { facts: {}, notChecked: [{ ...gap, reason: 'the look-up needs --online' }] };
  try {
    const input = { files, folder: target.origin === 'folder' ? folder : undefined };
    return { facts: { advisories: await ecosystem.advisories(input, context) }, notChecked: [] };
  } catch (error) {
    if (!(error instanceof PlugproofError) || error.code === 'aborted') throw error;
    return { facts: {}, notChecked: [{ ...gap, reason: error.message, required: true }] };
  }
}
