import { AREAS, type Finding, type NotChecked, type PlanRecord, PlugproofError, type Report } from '@plugproof/core';
import parseVersion from 'semver/functions/parse.js';
import { assembleReport } from './assemble.ts';

export interface SavedReport {
  readonly file: string;
  readonly report: Report;
}

/** One report of several. The verdict is reached anew, and the order of the parts makes no difference. */
export function mergeReports(parts: readonly [SavedReport, ...SavedReport[]]): Report {
  const reports = parts.map(({ report }) => report);
  agreed(parts, 'are of different commands', ({ command }) => command === 'diff');
  const targets = new Map<string, SavedReport[]>();
  for (const { file, report } of parts) {
    for (const target of report.targets)
      targets.set(target.path, [
        ...(targets.get(target.path) ?? []),
        { file, report: { ...report, targets: [target] } },
      ]);
  }
  const count = agreed(parts, 'are shards of different splits', ({ shard }) => shard?.count);
  // A shard that was only checked would let its servers pass with the gate of the others.
  agreed(
    parts,
    'are shards of different commands',
    ({ shard, command, plan }) => shard && [command, plan !== undefined],
  );
  const [{ report: first }] = parts;
  return assembleReport({
    tool: reports.map(({ tool }) => tool).reduce((a, b) => (isNewer(b.version, a.version) ? b : a)),
    command: reports.some(({ command }) => command === 'gate') ? 'gate' : first.command,
    failOn: agreed(parts, 'were judged with different --fail-on', ({ failOn }) => failOn) ?? first.failOn,
    findings: reports.flatMap(({ findings }) => findings).filter((finding) => stands(finding, reports, count)),
    waived: reports.flatMap(({ waived }) => waived),
    notChecked: [...reports.flatMap(({ notChecked }) => notChecked), ...missingShards(reports, count ?? 0)],
    targets: [...targets].flatMap(
      ([path, holders]) => agreed(holders, `have different results for ${path}`, (report) => report.targets) ?? [],
    ),
    rules: reports.flatMap(({ rules }) => rules),
    plan: mergePlans(reports.flatMap(({ plan }) => plan ?? [])),
    only: mergeOnly(reports),
    scenario: agreed(parts, 'ran different scenarios', ({ scenario }) => scenario),
  });
}

const isNewer = (a: string, b: string): boolean => parseVersion(a)?.compare(parseVersion(b) ?? '0.0.0') === 1;

/** The areas that every part covers. */
const mergeOnly = (reports: readonly Report[]): Report['only'] =>
  reports.some(({ only }) => only)
    ? AREAS.filter((area) => reports.every(({ only }) => only?.includes(area) ?? true))
    : undefined;

/** The one value that every part which has it agrees on. */
function agreed<T>(
  parts: readonly SavedReport[],
  otherwise: string,
  pick: (report: Report) => T | undefined,
): T | undefined {
  const [first, ...rest] = parts.filter(({ report }) => pick(report) !== undefined);
  const odd = first && rest.find(({ report }) => JSON.stringify(pick(report)) !== JSON.stringify(pick(first.report)));
  if (odd) throw new PlugproofError('usage', `${first.file} and ${odd.file} cannot be merged: they ${otherwise}`);
  return first && pick(first.report);
}

/** A waiver is unused only if no shard had a use for it. */
function stands({ rule, fingerprint }: Finding, reports: readonly Report[], count: number | undefined): boolean {
  if (rule !== 'manifest/unused-waiver' || !count) return true;
  const shards = reports.filter(({ shard }) => shard);
  const whole = new Set(shards.map(({ shard }) => shard?.index)).size === count;
  return whole && shards.every(({ findings }) => findings.some((finding) => finding.fingerprint === fingerprint));
}

function missingShards(reports: readonly Report[], count: number): NotChecked[] {
  const present = new Set(reports.flatMap(({ shard }) => shard?.index ?? []));
  const named: number[] = [];
  for (let index = 1; index <= count && named.length < 20; index++) if (!present.has(index)) named.push(index);
  const more = count - present.size - named.length;
  const what = `shard ${named.join(', ')}${more > 0 ? ` and ${more} more` : ''} of ${count}`;
  return named.length > 0
    ? [{ code: 'missing-shards', what, reason: 'no report was given for it', required: true }]
    : [];
}

const DECISIONS = ['allow', 'review', 'sandbox-required', 'deny'] as const;
const APPROVALS = ['not-needed', 'flags', 'remembered', 'digest', 'missing', 'stale'] as const;

/** The strictest of each. A digest covers one plan, so it survives only if all share it. */
function mergePlans(plans: readonly PlanRecord[]): PlanRecord | undefined {
  const [first] = plans;
  if (!first || plans.every((plan) => JSON.stringify(plan) === JSON.stringify(first))) return first;
  return {
    ...first,
    digest: plans.every(({ digest }) => digest === first.digest) ? first.digest : undefined,
    decision: DECISIONS.findLast((each) => plans.some(({ decision }) => decision === each)) ?? first.decision,
    approval: APPROVALS.findLast((each) => plans.some(({ approval }) => approval === each)) ?? first.approval,
    admitted: plans.every(({ admitted }) => admitted),
    reasons: [...new Set(plans.flatMap(({ reasons }) => reasons))].sort(),
  };
}
