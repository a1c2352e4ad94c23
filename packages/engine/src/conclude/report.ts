import type { NotChecked, Report, RuleInfo } from '@plugproof/core';
import { assembleReport, type Draft } from '@plugproof/policy';
import { staticRules } from '@plugproof/rules';
import type { Context } from '../context.ts';
import type { Resolved } from '../resolve/resolve.ts';
import type { Settings } from '../settings.ts';
import { lapsedWaiverFindings } from './lapsed-waivers.ts';
import type { ConcludedTarget } from './target.ts';

export interface Conclusions extends Pick<Draft, 'command' | 'plan' | 'scenario'> {
  readonly targets: readonly ConcludedTarget[];
  /** The rules about running servers, when they were applied. */
  readonly liveRules?: readonly RuleInfo[];
  /** Adds what changed since an older release. */
  readonly compare?: (current: Report) => Promise<Report>;
}

/** The report of a whole run, with its verdict. */
export async function concludeReport(
  { targets, liveRules, compare, ...rest }: Conclusions,
  { skipped }: Resolved,
  { judging, targets: { shard } }: Pick<Settings, 'judging' | 'targets'>,
  { version }: Context,
): Promise<Report> {
  const { only, failOn } = judging;
  const rules = [...staticRules, ...(liveRules ?? [])];
  const otherAreas: NotChecked[] = only
    ? [{ code: 'other-areas', what: 'the other areas', reason: `--only ${only.join(',')}` }]
    : [];
  const current = assembleReport({
    ...rest,
    tool: { name: 'plugproof', version },
    failOn,
    findings: targets.flatMap((each) => each.findings),
    waived: targets.flatMap((each) => each.waived),
    notChecked: [...skipped, ...otherAreas, ...targets.flatMap((each) => each.notChecked)],
    targets: targets.map((each) => each.target),
    rules,
    only,
    shard,
  });
  const report = compare ? await compare(current) : current;
  // Only now is it known which waivers nothing has used.
  const waived = [...report.waived, ...targets.flatMap((each) => each.allWaived)];
  const lapsed = lapsedWaiverFindings(waived, { rules, ranServers: liveRules !== undefined }, judging);
  if (lapsed.length === 0) return report;
  return assembleReport({ ...report, findings: [...report.findings, ...lapsed], rules: [...report.rules, ...rules] });
}
