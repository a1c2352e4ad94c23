import type { RunReport } from '@plugproof/core';
import { decide } from '@plugproof/policy';
import { settleTarget } from '@plugproof/policy/internal';
import type { RunContext } from '../../run/context.ts';
import type { JudgingSettings } from '../../settings.ts';
import type { Callable } from '../server/calls.ts';
import { judgeInstalls } from './judge.ts';

/** Adds to the report of `run` or `ask` what the install scripts of its servers did. */
export async function withInstallScripts(
  report: RunReport,
  { permits, inspected: targets }: Callable,
  { waivers, failOn }: JudgingSettings,
  context: RunContext,
): Promise<RunReport> {
  const users = permits.flatMap(({ workload }) =>
    targets.filter(({ found }) => found.path === workload.target).map((inspected) => ({ workload, inspected })),
  );
  const outcomes = (await judgeInstalls(users, context)).filter(({ installScript }) => installScript);
  if (outcomes.length === 0) return report;
  const { findings, waived, notChecked } = settleTarget({ findings: [], notChecked: [] }, outcomes, { waivers });
  return {
    ...report,
    verdict: decide({ findings, notChecked, failOn, others: [report.verdict] }),
    findings: [...findings, ...(report.findings ?? [])],
    waived: [...waived, ...(report.waived ?? [])],
    notChecked: [...notChecked, ...(report.notChecked ?? [])],
  };
}
