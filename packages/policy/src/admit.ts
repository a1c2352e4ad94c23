import type { PlanRecord } from '@plugproof/core';
import { type Plan, type ServerPlan, strictest } from './plan.ts';

declare const admitted: unique symbol;

/** Leave to start one server. Only `admit` makes one, and nothing is started without it. */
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
  /** For each of the plan's servers, in order: leave to start it, or why not. */
  readonly servers: readonly (Admitted | { readonly refusal: string })[];
}

type InUse = (server: ServerPlan) => boolean;

/** Whether the plan must be sealed before `admit` can accept it. */
export const needsDigest = (plan: Plan, approval: Approval, inUse: InUse = () => true): boolean =>
  approval.digest !== undefined || plan.servers.some((server) => inUse(server) && needsApproval(server, approval));

/** A denied server is refused alone; a missing or stale approval refuses them all. */
export function admit(plan: Plan, approval: Approval, inUse: InUse = () => true): Admission {
  const used = plan.servers.filter(inUse);
  const state = approvalState(plan, used, approval);
  const unapproved =
    state === 'stale'
      ? 'the approval is stale: the code, arguments, environment, sandbox or grants differ from what was approved'
      : state === 'missing'
        ? 'the plan needs approval'
        : undefined;
  const refusalOf = (server: ServerPlan) => (isBarred(server) ? server.reasons.join('; ') : unapproved);
  const explained = used.filter((server) => server.decision !== 'allow' || server.risk !== 'low');
  const reasons = explained.flatMap((server) => server.reasons.map((reason) => `${server.name}: ${reason}`));
  return {
    record: {
      digest: plan.digest,
      decision: strictest(used),
      approval: state,
      admitted: used.every((server) => refusalOf(server) === undefined) && state !== 'stale',
      reasons: [...new Set(reasons)].sort(),
    },
    servers: plan.servers.map((server) => {
      const refusal = inUse(server) ? refusalOf(server) : 'it is not part of this request';
      return refusal === undefined ? ({ server, sandbox: plan.sandbox } as Admitted) : { refusal };
    }),
  };
}

const isBarred = ({ decision }: ServerPlan) => decision === 'deny' || decision === 'sandbox-required';

const needsApproval = (server: ServerPlan, approval: Approval) =>
  server.decision === 'review' || (approval.required === true && !isBarred(server));

function approvalState(plan: Plan, used: readonly ServerPlan[], approval: Approval): PlanRecord['approval'] {
  if (approval.digest !== undefined) return approval.digest === plan.digest ? 'digest' : 'stale';
  const waiting = used.filter((server) => needsApproval(server, approval));
  if (waiting.length === 0)
    return used.some((server) => !isBarred(server) && server.risk !== 'low') ? 'flags' : 'not-needed';
  return waiting.every(({ digest }) => digest && approval.remembered?.has(digest)) ? 'remembered' : 'missing';
}
