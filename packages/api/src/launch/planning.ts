import { availableParallelism } from 'node:os';
import { digestOf, mapBounded } from '@plugproof/core';
import {
  type Admission,
  admit,
  buildPlan,
  type Code,
  needsDigest,
  type Plan,
  type ServerPlan,
  sealPlan,
} from '@plugproof/policy';
import { type Examined, examineAll } from '../job/examine.ts';
import type { Job } from '../job/job.ts';
import { rememberedOf } from './approvals.ts';
import { type Grants, readGrants, sandboxRequest } from './grants.ts';
import { portableFor } from './places.ts';
import { type Asking, requestServers, type Unwanted, type Wanted } from './requests.ts';
import { Stager } from './stager.ts';

/** A job up to the point where a server could start. `wanted` and `plan.servers` are in the same order. */
export interface Planned {
  readonly job: Job;
  readonly grants: Grants;
  readonly stager: Stager;
  readonly examined: readonly Examined[];
  readonly wanted: readonly Wanted[];
  readonly unwanted: readonly Unwanted[];
  readonly plan: Plan;
}

/** A server mostly waits while it starts, so even one core keeps two busy. */
export const CONCURRENCY = Math.max(2, Math.min(8, availableParallelism()));

export async function withPlan<T>(
  job: Job,
  { named }: Pick<Asking, 'named'>,
  work: (planned: Planned) => Promise<T>,
): Promise<T> {
  const [grants, sandbox] = [readGrants(job), sandboxRequest(job)];
  const stager = new Stager(job);
  try {
    const examined: Examined[] = [];
    const requested: (Wanted | Unwanted)[] = [];
    for await (const each of examineAll(job)) {
      examined.push(each);
      requested.push(...(await requestServers(each, { job, grants, stager, named })));
    }
    const wanted = requested.filter((each) => 'request' in each);
    const unwanted = requested.filter((each) => 'report' in each);
    const plan = buildPlan(
      wanted.map(({ request }) => request),
      sandbox,
      job.config.value.policy,
    );
    return await work({ job, grants, stager, examined, wanted, unwanted, plan });
  } finally {
    await stager.close();
  }
}

/** Stages every server, without running any of it, to learn the digests. */
export async function seal({ plan, wanted }: Planned): Promise<Plan> {
  const code = await mapBounded(wanted, CONCURRENCY, async ({ recipe }, index): Promise<Code> => {
    const prepared = plan.servers[index]?.decision === 'deny' ? undefined : await recipe?.prepare();
    if (prepared?.status !== 'staged') return {};
    const digests = await Promise.all(prepared.parts.map((part) => part.digest()));
    return { digest: digestOf(digests), portable: portableFor(prepared) };
  });
  return sealPlan(plan, code);
}

export interface AdmitOptions {
  /** Work out the digest even if no approval needs it. */
  readonly sealed?: boolean;
  readonly inUse?: (server: ServerPlan) => boolean;
}

export async function admitPlan(
  planned: Planned,
  { sealed, inUse }: AdmitOptions = {},
): Promise<Admission & { readonly plan: Plan }> {
  const { options, config, context } = planned.job;
  const asked = {
    digest: options.approve?.replace(/^(sha256:)?/, 'sha256:'),
    required: options.requireApproval || config.value.policy?.requireApproval,
  };
  const digested = sealed || context.audit.head !== undefined || needsDigest(planned.plan, asked, inUse);
  const plan = digested ? await seal(planned) : planned.plan;
  return { ...admit(plan, { ...asked, remembered: rememberedOf(plan, context) }, inUse), plan };
}

export function auditAdmission({ record }: Admission, { context }: Job): void {
  context.audit.record(record.admitted ? 'approval' : 'refusal', {
    outcome: record.admitted ? 'ok' : 'failed',
    ...record,
  });
}
