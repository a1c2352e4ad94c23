import { mapBounded, type NotChecked, type Report } from '@plugproof/core';
import { compareReports } from '../conclude/compare.ts';
import type { Context } from '../context.ts';
import { type Inspected, inspectTargets } from '../inspect/inspect.ts';
import type { Resolved } from '../resolve/resolve.ts';
import type { Settings } from '../settings.ts';
import { declaredAlike, launchedAlike } from './alike.ts';
import type { Comparison, OlderRelease, OpenRelease } from './open.ts';
import { firstRelease, notCompared, pairReleases } from './pair.ts';

/** Runs and judges targets that have been read. */
export type Gate = (
  inspected: readonly Inspected[],
  resolved: Resolved,
  settings: Settings,
  context: Context,
  /** The older path, by the newer. */
  paths: ReadonlyMap<string, string>,
) => Promise<Report>;

/** What is known of one older release. `pairs` gives the older path by the newer. */
interface Judged {
  readonly report?: Report;
  readonly pairs: readonly (readonly [string, string])[];
  readonly gaps: readonly NotChecked[];
}

/** Gates each older release as the newer one was gated, and adds what changed to the newer one's report. */
export async function compareWithOlder(
  current: Report,
  releases: readonly OlderRelease[],
  gate: Gate,
  settings: Settings,
  context: Context,
): Promise<Report> {
  const judged = await mapBounded(releases, 2, async (release): Promise<Judged> => {
    if ('gaps' in release) return { pairs: [], gaps: release.gaps };
    return 'saved' in release ? fromSaved(release, current) : gateOlder(release, current, gate, settings, context);
  });
  const gaps = judged.flatMap((each) => each.gaps);
  const reports = judged.flatMap(({ report }) => report ?? []);
  const [only] = releases;
  // One named release for the whole run: the comparison pairs its packages, and says which are new or gone.
  if (reports[0] && releases.length === 1 && only && isForWholeRun(only, current) && !isUnapproved(reports[0]))
    return compareReports(reports[0], current, settings.judging);
  const older: Report = {
    ...current,
    targets: reports.flatMap(({ targets }) => targets),
    findings: reports.flatMap(({ findings }) => findings),
    waived: reports.flatMap(({ waived }) => waived),
    notChecked: reports.flatMap(({ notChecked }) => notChecked),
  };
  const pairing = { pairs: new Map(judged.flatMap(({ pairs }) => pairs)), gaps };
  return compareReports(older, current, settings.judging, pairing);
}

const isForWholeRun = (release: OlderRelease, { targets }: Report): boolean =>
  'newer' in release && release.newer.length === targets.length && !('isCommit' in release && release.isCommit);

const isUnapproved = ({ plan }: Report): boolean => plan?.approval === 'missing';

const lacks = (newer: Inspected, against: string): NotChecked => ({
  ...notCompared(newer, `${against} has no such package`),
  required: true,
});

/** Two saved reports may each call their target `.`, so each path gets the name of its file. */
function withOwnPaths(report: Report, file: string): Report {
  const own = <T extends { readonly target?: string }>(item: T): T =>
    item.target === undefined ? item : { ...item, target: `${file}:${item.target}` };
  return {
    ...report,
    targets: report.targets.map((target) => ({ ...target, path: `${file}:${target.path}` })),
    findings: report.findings.map(own),
    waived: report.waived.map(own),
    notChecked: report.notChecked.map(own),
  };
}

function fromSaved(release: Comparison & { readonly saved: Report }, current: Report): Judged {
  const { against, newer } = release;
  const saved = isForWholeRun(release, current) ? release.saved : withOwnPaths(release.saved, against);
  const [first] = saved.targets.length === 1 && newer.length === 1 ? saved.targets : [];
  const matches = newer.map((each) => ({
    each,
    old: saved.targets.find(({ name }) => name === each.target.name) ?? first,
  }));
  return {
    report: saved,
    pairs: matches.flatMap(({ each, old }) => (old ? [[each.found.path, old.path] as const] : [])),
    gaps: matches.flatMap(({ each, old }) => (old ? [] : lacks(each, against))),
  };
}

async function gateOlder(
  release: OpenRelease,
  current: Report,
  gate: Gate,
  settings: Settings,
  given: Context,
): Promise<Judged> {
  const { against, newer, resolved, targets, cwd, isCommit } = release;
  const context = { ...given, cwd };
  // The ref of `--since` speaks of the newer release alone.
  const judging = { ...settings.judging, since: undefined, ofTarget: undefined };
  const older = await inspectTargets(resolved, judging, context);
  const [onlyNewer, onlyOlder] = newer.length === 1 && older.length === 1 && !isCommit ? [...newer, ...older] : [];
  const pairs = onlyNewer && onlyOlder ? new Map([[onlyNewer, onlyOlder]]) : pairReleases(older, newer);
  const gaps = newer
    .filter((each) => !pairs.has(each))
    .map((each) => (isCommit ? firstRelease(each, `${against} does not have it`) : lacks(each, against)));
  for (const [each, old] of isCommit ? pairs : []) {
    const unbuilt = whyUnbuilt(old, against);
    if (unbuilt && pairs.delete(each)) gaps.push({ ...notCompared(each, unbuilt), required: true });
  }
  const newerOf = new Map(Array.from(pairs, ([each, old]) => [old, each]));
  const toRun = older.flatMap((old) => {
    const each = newerOf.get(old);
    return each ? declaredAlike(old, each) : isForWholeRun(release, current) ? old : [];
  });
  const paths = Array.from(pairs, ([each, old]) => [each.found.path, old.found.path] as const);
  const launch = launchedAlike(settings.launch, new Map(paths.map(([next, old]) => [old, next])), current);
  const report =
    toRun.length > 0 ? await gate(toRun, resolved, { targets, judging, launch }, context, new Map(paths)) : undefined;
  if (report && isUnapproved(report)) {
    const why = `the plan of ${against} needs approval too: add --approve ${report.plan?.digest}`;
    gaps.push(...Array.from(pairs.keys(), (each) => ({ ...notCompared(each, why), required: true })));
  }
  const gone = isCommit && !current.shard ? older.filter((old) => !newerOf.has(old) && isGone(old, newer)) : [];
  const reason = 'only the old release has this package';
  gaps.push(...gone.map(({ target }) => ({ code: 'not-compared' as const, what: target.name, reason })));
  return { report, pairs: paths, gaps };
}

/** One whose folder is still there was only left out of this run. */
const isGone = ({ found: old }: Inspected, [first]: readonly Inspected[]): boolean =>
  old.kind === 'package' && first?.found.kind === 'package' && !first.found.source.tree.list(old.candidate.dir);

function whyUnbuilt({ notChecked, target }: Inspected, ref: string): string | undefined {
  const missing = notChecked.find(({ code }) => code === 'not-built')?.what;
  if (!missing && !target.servers.some(({ unstarted }) => unstarted?.code === 'not-built')) return undefined;
  const which = missing ? ` (${missing} is not in git)` : '';
  return `${ref} has no build${which}, and plugproof runs none; compare with published, that release's evidence, or a built copy of it`;
}
