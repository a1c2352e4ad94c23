import type { Source } from '@plugproof/artifact';
import { type Area, areaOf } from '@plugproof/core';
import { readTarget } from '@plugproof/manifest-schema';
import { foreignReaders } from '@plugproof/manifest-schema/internal';
import { applyRules, STATIC_AREAS, staticRules } from '@plugproof/rules';
import { hostSupport, scanFiles } from '@plugproof/rules/internal';
import type { Context } from '../context.ts';
import { isLocalImage, readListedImages } from '../images/labels.ts';
import { inspectAround } from '../project.ts';
import type { DirectTarget } from '../resolve/direct-targets.ts';
import type { Resolved, ResolvedTarget } from '../resolve/resolve.ts';
import type { StampedTarget } from '../resolve/stamp.ts';
import type { JudgingSettings } from '../settings.ts';
import { gatherFacts, type History, readHistory } from './facts.ts';
import type { Inspected } from './inspected.ts';
import { type ScreenAhead, screenAhead } from './screen-ahead.ts';
import { tieCommand } from './tie-command.ts';
import { requireBuild, withoutUnbuilt } from './unbuilt.ts';

export type { Inspected };

/** What is worked out once for all the packages of a source. */
interface Shared {
  readonly history: History;
  readonly screen?: ScreenAhead;
}

/** Reads each target and applies the static rules, for a command that goes on to run it. */
export const inspectTargets = (resolved: Resolved, settings: JudgingSettings, context: Context): Promise<Inspected[]> =>
  inspectEach(resolved, settings, context, (inspected) => ({
    ...inspected,
    notChecked: inspected.notChecked.map(requireBuild),
  })).then(tieCommand);

/** The same for `check`. Only what `keep` makes of each target is kept, so a large repository is never in memory whole. */
export async function inspectEach<Kept>(
  { targets }: Resolved,
  settings: JudgingSettings,
  context: Context,
  keep: (inspected: Inspected) => Kept,
): Promise<Kept[]> {
  const known = new Map<Source, Shared>();
  const sharedBy = async (source: Source): Promise<Shared> => {
    const shared = known.get(source) ?? {
      history: await readHistory(source, settings, context),
      screen: screenAhead(source, targets, settings.startScreening),
    };
    known.set(source, shared);
    return shared;
  };
  const kept: Kept[] = [];
  try {
    for (const found of targets) {
      // Reading is synchronous, so a signal gets through only when we pause.
      if (kept.length % 16 === 15) await new Promise(setImmediate);
      context.signal?.throwIfAborted();
      context.progress({ type: 'step', target: found.path, message: 'reading' });
      const inspected =
        found.kind === 'package'
          ? await inspectPackage(found, await sharedBy(found.source), targets, settings, context)
          : await inspectDirect(found);
      kept.push(keep(inspected));
    }
    return kept;
  } finally {
    for (const { screen } of known.values()) screen?.stop();
  }
}

async function inspectPackage(
  found: StampedTarget,
  { history, screen }: Shared,
  targets: readonly ResolvedTarget[],
  settings: JudgingSettings,
  context: Context,
): Promise<Inspected> {
  const target = await found.read();
  // An archive's name changes with each release, and a baseline must still know its findings.
  const identity = target.origin === 'archive' ? target.name : undefined;
  const scope = {
    path: found.path,
    folder: found.folder,
    identity,
    reviewing: (found.source.ecosystem ?? found.source.commit) !== undefined && !isLocalImage(found.source),
  };
  const { facts, notChecked, coming } = await gatherFacts(found, target, history, settings, context);
  const { listedImages, gaps } = await readListedImages(target, targets, settings.contact, context);
  // The security rules share one scan of the files. Made here, it can skip those that the second thread has cleared.
  if (screen) scanFiles(target, (path) => screen.mark(target.dir === '' ? path : `${target.dir}/${path}`));
  // Every rule runs whatever `--only` shows, since the trust score, the policy and the host matrix need them all.
  const findings = applyRules(staticRules, { ...facts, listedImages }, scope);
  const around = await inspectAround(found, target, scope, findings);
  const others = foreignReaders(target);
  const { problems } = others.length > 0 ? await readTarget({ ...target, onlyHosts: others }) : target;
  const foreign = others.map((host) => hostSupport(host, problems, false));
  const built = withoutUnbuilt(target, found.path);
  return {
    found,
    target: built.target,
    scope,
    findings: [...findings, ...around.findings],
    ofSetUp: new Set(around.findings.map(({ fingerprint }) => fingerprint)),
    notChecked: [...notChecked, ...gaps, ...built.gaps, ...around.notChecked],
    areas: STATIC_AREAS,
    foreign,
    coming,
    stamped: found.stamped,
  };
}

/** What the user typed is not judged. What the configuration says is, but only for its security. */
async function inspectDirect(found: DirectTarget): Promise<Inspected> {
  const target = await found.read();
  const scope = { path: found.path, folder: found.folder, reviewing: target.origin === 'remote' };
  const areas: Area[] = found.from === 'file' ? ['security'] : [];
  const rules = staticRules.filter(({ id }) => areas.includes(areaOf(id)));
  return { found, target, scope, findings: applyRules(rules, { target }, scope), notChecked: [], areas, foreign: [] };
}
