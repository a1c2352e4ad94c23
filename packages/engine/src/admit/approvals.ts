import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { PlugproofError, reasonOf, writeAtomic } from '@plugproof/core';
import type { WorkloadPlan } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';
import { stateFolder } from '../paths.ts';

const approvalsFolder = (context: Context): string => join(stateFolder(context), 'approvals');

/** One file a server, so that two runs never write the same list. */
const approvalFile = (digest: string, context: Context) =>
  join(approvalsFolder(context), `${digest.replace('sha256:', '')}.json`);

export const rememberedDigests = ({ workloads }: WorkloadPlan, context: Context): Set<string> =>
  new Set(
    workloads
      .flatMap(({ digest, scriptsOffDigest }) => [digest ?? [], scriptsOffDigest ?? []].flat())
      .filter((digest) => existsSync(approvalFile(digest, context))),
  );

export function rememberApproval(plan: WorkloadPlan, context: Context): void {
  try {
    mkdirSync(approvalsFolder(context), { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new PlugproofError('not-written', `${approvalsFolder(context)}: ${reasonOf(cause)}`, { cause });
  }
  for (const { digest, name, target } of plan.workloads) {
    if (!digest) continue;
    const record = {
      formatVersion: 1,
      digest,
      plan: plan.digest,
      server: name,
      target,
      accepted: context.now().toISOString(),
    };
    writeAtomic(approvalFile(digest, context), `${JSON.stringify(record, null, 2)}\n`, { mode: 0o600 });
  }
  context.audit.record('approval', { outcome: 'ok', approval: 'accepted', digest: plan.digest });
}
