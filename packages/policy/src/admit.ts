import type { PlanRecord } from '@plugproof/core';
import { type Plan, type ServerPlan, strictest } from './plan.ts';
import { isNewlyInstalled } from './seal.ts';
import type { Workload, WorkloadPlan } from './workload.ts';

declare const admitted: unique symbol;

/** The permission to start one workload. Only this package makes one, and nothing is started without it. */
export interface Permit {
  readonly [admitted]: true;
  readonly workload: Workload;
  /** An approval names this very launch, so nothing may be added to it. */
  readonly exact?: boolean;
  /** The approval is one that does not cover install scripts. */
  readonly scriptsOff?: boolean;
}

export interface RefusedWorkload {
  readonly workload: Workload;
  readonly refusal: string;
  /** Nobody objects to it: an older approval, which holds for the rest of the plan, does not cover it. */
  readonly uncovered?: boolean;
}

/** The permission to start one server. Only `admit` makes one. */
export interface Admitted {
  readonly [admitted]: true;
  readonly server: ServerPlan;
  readonly sandbox: Plan['sandbox'];
}

export interface Approval {
  /** `--approve`. */
  readonly digest?: string;
  /** Digests of servers that the user accepted earlier. */
  readonly remembered?: ReadonlySet<string>;
  /** `--require-approval`. */
  readonly required?: boolean;
}

export interface Admission {
  readonly record: PlanRecord;
  /** For each of the plan's servers, in order: the permission to start it, or why not. */
  readonly servers: readonly (Admitted | { readonly refusal: string })[];
}

/** All of a server's plan that admission reads. */
type Decided = Pick<ServerPlan, 'name' | 'decision' | 'risk' | 'reasons' | 'digest'>;

const always = () => true;

/** Whether the plan must be sealed before it can be admitted. */
export const needsDigest = (plan: Plan, approval: Approval, inUse: (server: ServerPlan) => boolean = always): boolean =>
  awaitsDigest(plan.servers.filter(inUse), approval);

export const awaitsDigest = (used: readonly Decided[], approval: Approval): boolean =>
  approval.digest !== undefined || used.some((server) => needsApproval(server, approval));

/** A denied server is refused alone; a missing or stale approval refuses them all. */
export function admit(plan: Plan, approval: Approval, inUse: (server: ServerPlan) => boolean = always): Admission {
  const { record, refusalOf } = decideAdmission(plan.digest, plan.servers.filter(inUse), approval);
  const servers = plan.servers.map((server) => {
    const refusal = refusalOf(server);
    return refusal === undefined ? ({ server, sandbox: plan.sandbox } as Admitted) : { refusal };
  });
  return { record, servers };
}

/** The same for workloads. Those that are not `inUse` need no approval, and get no permit. */
export function admitWorkloads(
  plan: WorkloadPlan,
  approval: Approval,
  inUse: (workload: Workload) => boolean = always,
): { readonly record: PlanRecord; readonly permits: readonly (Permit | RefusedWorkload)[] } {
  const used = plan.workloads.filter(inUse);
  const current = permitsFor(plan.digest, plan.workloads, used, approval);
  if (current.record.approval !== 'stale' && current.record.approval !== 'missing') return current;
  return admitServersAlone(plan, used, approval) ?? current;
}

function permitsFor(
  digest: string | undefined,
  all: readonly Workload[],
  used: readonly Workload[],
  approval: Approval,
) {
  const { record, refusalOf } = decideAdmission(digest, used, approval);
  const permits = all.map((workload) => {
    const refusal = refusalOf(workload);
    const exact = approval.digest !== undefined || needsApproval(workload, approval);
    return refusal === undefined ? ({ workload, exact } as Permit) : { workload, refusal };
  });
  return { record, permits };
}

const UNCOVERED =
  'the approval is older than the running of hooks and install scripts, and of Python packages and images; renew it with plugproof plan';

/** An approval from plugproof 0.1 still admits the servers, run as they were then, and nothing else. */
function admitServersAlone(plan: WorkloadPlan, used: readonly Workload[], approval: Approval) {
  const asThen = (workload: Workload) => ({ ...workload, digest: workload.scriptsOffDigest ?? workload.digest });
  const servers = used.filter((workload) => workload.kind === 'server' && !isNewlyInstalled(workload)).map(asThen);
  const { record, permits } = permitsFor(plan.serversDigest, servers, servers, approval);
  if (record.approval !== 'digest' && record.approval !== 'remembered') return undefined;
  const byId = new Map(permits.map((permit) => [permit.workload.id, { ...permit, scriptsOff: true }]));
  return {
    record,
    permits: plan.workloads.map(
      (workload) => byId.get(workload.id) ?? { workload, refusal: UNCOVERED, uncovered: true },
    ),
  };
}

function decideAdmission(digest: string | undefined, used: readonly Decided[], approval: Approval) {
  const state = approvalState(digest, used, approval);
  const unapproved =
    state === 'stale'
      ? 'the approval is stale: the code, arguments, environment, sandbox or grants differ from what was approved'
      : state === 'missing'
        ? 'the plan needs approval'
        : undefined;
  const refusalOf = (server: Decided) => {
    if (!used.includes(server)) return 'it is not part of this request';
    return isBarred(server) ? server.reasons.join('; ') : unapproved;
  };
  const explained = used.filter((server) => server.decision !== 'allow' || server.risk !== 'low');
  const reasons = explained.flatMap((server) => server.reasons.map((reason) => `${server.name}: ${reason}`));
  const record: PlanRecord = {
    digest,
    decision: strictest(used),
    approval: state,
    admitted: used.every((server) => refusalOf(server) === undefined) && state !== 'stale',
    reasons: [...new Set(reasons)].sort(),
  };
  return { record, refusalOf };
}

const isBarred = ({ decision }: Decided) => decision === 'deny' || decision === 'sandbox-required';

const needsApproval = (server: Decided, approval: Approval) =>
  server.decision === 'review' || (approval.required === true && !isBarred(server));

function approvalState(
  planDigest: string | undefined,
  used: readonly Decided[],
  approval: Approval,
): PlanRecord['approval'] {
  if (approval.digest !== undefined) return approval.digest === planDigest ? 'digest' : 'stale';
  const waiting = used.filter((server) => needsApproval(server, approval));
  if (waiting.length === 0)
    return used.some((server) => !isBarred(server) && server.risk !== 'low') ? 'flags' : 'not-needed';
  return waiting.every(({ digest }) => digest && approval.remembered?.has(digest)) ? 'remembered' : 'missing';
}
