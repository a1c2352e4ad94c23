import { digestOf, mapBounded, type PlanRecord, PlugproofError } from '@plugproof/core';
import {
  admitWorkloads,
  awaitsDigest,
  type Permit,
  type RefusedWorkload,
  sealWorkload,
  type Workload,
  type WorkloadPlan,
  withSealedWorkloads,
} from '@plugproof/policy/internal';
import { localPathStripper } from '../install/local-paths.ts';
import { CONCURRENCY, type RunContext } from '../run/context.ts';
import { rememberedDigests } from './approvals.ts';

export interface PlanAdmission {
  /** With its digests, if they were needed. */
  readonly plan: WorkloadPlan;
  readonly record: PlanRecord;
  readonly permits: readonly (Permit | RefusedWorkload)[];
}

interface AdmitOptions {
  /** Work out the digest even if no approval needs it. */
  readonly sealed?: boolean;
  /** The workloads that will be started. The others need no approval. */
  readonly inUse?: (workload: Workload) => boolean;
}

/** Gives each workload a permit or a refusal. */
export async function admitPlan(
  unsealed: WorkloadPlan,
  context: RunContext,
  options: AdmitOptions = {},
): Promise<PlanAdmission> {
  const { sealed, inUse = () => true } = options;
  const { approve, calls, policy, isOlder } = context.launch;
  const required = policy.requireApproval;
  const needsDigest = awaitsDigest(unsealed.workloads.filter(inUse), { digest: approve[0], required });
  const admit = async (given: WorkloadPlan): Promise<PlanAdmission> => {
    const plan = sealed || needsDigest || context.audit.head ? await sealPlan(given, context) : given;
    // Of several digests, one must be this plan's. If none is, any of them shows that the approval is stale.
    const own = [plan.digest, plan.serversDigest].find((each) => each && approve.includes(each));
    const digest = own ?? (isOlder ? undefined : approve[0]);
    return { plan, ...admitWorkloads(plan, { digest, required, remembered: rememberedDigests(plan, context) }, inUse) };
  };
  const current = await admit(unsealed);
  if (isApproved(current) || calls || !unsealed.workloads.some(callsAll)) return current;
  // An approval from when only read-only tools were called by default still admits that, and no more.
  const workloads = unsealed.workloads.map((each) =>
    callsAll(each) ? { ...each, calls: 'read-only' as const } : each,
  );
  const earlier = await admit({ ...unsealed, workloads });
  return isApproved(earlier) ? earlier : current;
}

const isApproved = ({ record: { approval } }: PlanAdmission) => approval !== 'stale' && approval !== 'missing';

const callsAll = ({ calls }: Workload) => calls === 'all';

/** Installs every workload, without running any of it, to learn the digests. */
async function sealPlan(plan: WorkloadPlan, { installer }: RunContext): Promise<WorkloadPlan> {
  const workloads = await mapBounded(plan.workloads, CONCURRENCY, async (workload) => {
    const installed = workload.decision === 'deny' ? undefined : await installer.install(workload);
    if (installed?.status !== 'installed' || installed.parts.length === 0) return sealWorkload(workload, {});
    const digests = await Promise.all(installed.parts.map((part) => part.digest()));
    return sealWorkload(workload, {
      digest: digestOf(digests),
      portable: localPathStripper(installed.parts),
      hasInstallScripts: installed.parts.some(({ skippedScripts }) => skippedScripts.length > 0),
    });
  });
  return withSealedWorkloads(plan, workloads);
}

export function auditAdmission({ record }: PlanAdmission, { audit }: RunContext): void {
  audit.record(record.admitted ? 'approval' : 'refusal', { outcome: record.admitted ? 'ok' : 'failed', ...record });
}

/** For commands that have no report in which to state a refusal. */
export function requireAdmitted({ record: { admitted, approval, digest, reasons } }: PlanAdmission): void {
  if (admitted) return;
  const approvable = { stale: 'the approval is stale', missing: 'the plan needs approval' } as Record<string, string>;
  throw new PlugproofError('refused', [approvable[approval] ?? 'the policy refuses the plan', ...reasons].join('\n'), {
    hint: approvable[approval] && `Read it with plugproof plan, then pass --approve ${digest}`,
  });
}
