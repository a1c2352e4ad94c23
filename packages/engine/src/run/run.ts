import { mapBounded, PlugproofError, redact } from '@plugproof/core';
import type { Permit, RefusedWorkload, Workload, WorkloadOutcome } from '@plugproof/policy/internal';
import type { Inspected } from '../inspect/inspect.ts';
import { WORKLOAD_KINDS } from '../workloads/index.ts';
import type { Attempt, WorkloadKind } from '../workloads/kind.ts';
import { CONCURRENCY, type RunContext } from './context.ts';
import type { SessionRecord } from './processes.ts';

/** One workload, and how far it got. */
export interface WorkloadRun {
  readonly workload: Workload;
  readonly inspected: Inspected;
  readonly attempt: Attempt<unknown>;
}

/** Installs and drives every workload that has a permit, a few at a time. */
export function runWorkloads(
  permits: readonly (Permit | RefusedWorkload)[],
  targets: readonly Inspected[],
  context: RunContext,
): Promise<WorkloadRun[]> {
  const byPath = new Map(targets.map((each) => [each.found.path, each]));
  return mapBounded(permits, CONCURRENCY, async (permit) => {
    const { workload } = permit;
    const inspected = byPath.get(workload.target);
    if (!inspected) throw new Error(`the plan names an unknown target: ${workload.target}`);
    return { workload, inspected, attempt: await attemptRun(permit, inspected, context) };
  });
}

/** `sessions` is what the same workloads did during a scenario, by id. */
export const judgeRuns = (
  runs: readonly WorkloadRun[],
  sessions: ReadonlyMap<string, SessionRecord> | undefined,
  context: RunContext,
): Promise<WorkloadOutcome[]> =>
  Promise.all(
    runs.map(({ workload, inspected, attempt }) =>
      kindOf(workload).judge(attempt, { workload, inspected, session: sessions?.get(workload.id) }, context),
    ),
  );

async function attemptRun(
  permit: Permit | RefusedWorkload,
  inspected: Inspected,
  context: RunContext,
): Promise<Attempt<unknown>> {
  if ('refusal' in permit) return { status: 'not-started', reason: permit.refusal, refused: !permit.uncovered };
  const { workload } = permit;
  try {
    const installed = await context.installer.install(workload);
    if (installed.status === 'unsupported') return { status: 'not-started', reason: installed.reason };
    if (installed.status === 'broken') return installed;
    return { status: 'driven', result: await kindOf(workload).drive({ permit, installed }, inspected, context) };
  } catch (error) {
    if (!(error instanceof PlugproofError) || (error.code !== 'unavailable' && error.code !== 'refused')) throw error;
    const reason = redact([error.message, error.hint].filter(Boolean).join('. '), context.secrets);
    if (error.code === 'unavailable') return { status: 'not-started', reason };
    context.audit.record('refusal', { outcome: 'failed', target: workload.target, server: workload.name, reason });
    return { status: 'not-started', reason, refused: true };
  }
}

function kindOf({ kind }: Workload): WorkloadKind {
  const found = WORKLOAD_KINDS.find(({ name }) => name === kind);
  if (!found) throw new Error(`the plan has a workload of an unknown kind: ${kind}`);
  return found;
}
