import { mapBounded, PlugproofError, redact } from '@plugproof/core';
import type { Permit, RefusedWorkload, Workload, WorkloadOutcome } from '@plugproof/policy/internal';
import type { Inspected } from '../inspect/inspect.ts';
import { withLaunchOf } from '../per-target.ts';
import { WORKLOAD_KINDS } from '../workloads/index.ts';
import { installAndBuild } from '../workloads/install-script/build.ts';
import { judgeInstalls } from '../workloads/install-script/judge.ts';
import type { Attempt, WorkloadKind } from '../workloads/kind.ts';
import { CONCURRENCY, type RunContext } from './context.ts';
import type { SessionRecord } from './processes.ts';

/** One workload, and how far it got. */
export interface WorkloadRun {
  readonly workload: Workload;
  readonly inspected: Inspected;
  readonly attempt: Attempt<unknown>;
}

/** Installs and drives every workload that has a permit, a few at a time. The runs are in the plan's order. */
export async function runWorkloads(
  permits: readonly (Permit | RefusedWorkload)[],
  targets: readonly Inspected[],
  context: RunContext,
): Promise<WorkloadRun[]> {
  const byPath = new Map(targets.map((each) => [each.found.path, each]));
  const targetOf = ({ target }: Workload) => {
    const inspected = byPath.get(target);
    if (!inspected) throw new Error(`the plan names an unknown target: ${target}`);
    return inspected;
  };
  const attempts = new Map<Permit, Attempt<unknown> | undefined>();
  await mapBounded(groupsOf(permits), CONCURRENCY, async (group) => {
    const results = await attemptGroup(
      group,
      targetOf(group[0].workload),
      withLaunchOf(context, group[0].workload.target),
    );
    for (const [index, permit] of group.entries()) attempts.set(permit, results[index]);
  });
  return permits.map((permit) => {
    const { workload } = permit;
    const attempt: Attempt<unknown> | undefined =
      'refusal' in permit
        ? { status: 'not-started', reason: permit.refusal, refused: !permit.uncovered }
        : attempts.get(permit);
    if (!attempt) throw new Error(`no result came back for ${workload.name}`);
    return { workload, inspected: targetOf(workload), attempt };
  });
}

/** `sessions` is what the same workloads did during a scenario, by id. */
export async function judgeRuns(
  runs: readonly WorkloadRun[],
  sessions: ReadonlyMap<string, SessionRecord> | undefined,
  context: RunContext,
): Promise<WorkloadOutcome[]> {
  const outcomes = await Promise.all(
    runs.map(({ workload, inspected, attempt }) =>
      kindOf(workload).judge(
        attempt,
        { workload, inspected, session: sessions?.get(workload.id) },
        withLaunchOf(context, workload.target),
      ),
    ),
  );
  return [...(await judgeInstalls(runs, context)), ...outcomes];
}

type Group = [Permit, ...Permit[]];

function groupsOf(permits: readonly (Permit | RefusedWorkload)[]): Group[] {
  const groups = new Map<string, Group>();
  for (const permit of permits) {
    if ('refusal' in permit) continue;
    const { workload } = permit;
    const kind = kindOf(workload);
    const key = JSON.stringify([kind.name, workload.target, 'groupOf' in kind ? kind.groupOf(workload) : workload.id]);
    groups.get(key)?.push(permit) ?? groups.set(key, [permit]);
  }
  return [...groups.values()];
}

async function attemptGroup(group: Group, inspected: Inspected, context: RunContext): Promise<Attempt<unknown>[]> {
  const [first] = group;
  const kind = kindOf(first.workload);
  const forAll = (attempt: Attempt<unknown>) => group.map(() => attempt);
  try {
    const installed = await installAndBuild(first, context);
    if (installed.status === 'unsupported') return forAll({ status: 'not-started', reason: installed.reason });
    if (installed.status === 'broken') return forAll(installed);
    const results =
      'drive' in kind
        ? [await kind.drive({ permit: first, installed }, inspected, context)]
        : await kind.driveGroup(
            group.map((permit) => ({ permit, installed })),
            inspected,
            context,
          );
    return results.map((result) => ({ status: 'driven', result }));
  } catch (error) {
    if (!(error instanceof PlugproofError) || (error.code !== 'unavailable' && error.code !== 'refused')) throw error;
    const reason = redact([error.message, error.hint].filter(Boolean).join('. '), context.secrets);
    if (error.code === 'unavailable') return forAll({ status: 'not-started', reason });
    for (const { workload } of group)
      context.audit.record('refusal', { outcome: 'failed', target: workload.target, server: workload.name, reason });
    return forAll({ status: 'not-started', reason, refused: true });
  }
}

function kindOf({ kind }: Workload): WorkloadKind {
  const found = WORKLOAD_KINDS.find(({ name }) => name === kind);
  if (!found) throw new Error(`the plan has a workload of an unknown kind: ${kind}`);
  return found;
}
