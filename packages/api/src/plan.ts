import { type NotChecked, type PlanRecord, redactDeep } from '@plugproof/core';
import type { Plan, ServerPlan } from '@plugproof/policy';
import { type CommonOptions, withContext } from './context.ts';
import { withJob } from './job/job.ts';
import { describeLaunch } from './job/unstarted.ts';
import { remember } from './launch/approvals.ts';
import { admitPlan, withPlan } from './launch/planning.ts';
import { loadScenario } from './launch/scenario.ts';
import { concealedBy } from './launch/start.ts';
import type { LaunchOptions } from './options.ts';

export interface PlanOptions extends LaunchOptions {
  /** Remember the digests in the user's state folder, so that this very plan needs no `approve`. */
  readonly accept?: boolean;
  readonly scenario?: string;
}

/** A server's plan with the names of its variables in place of their values. */
export interface PlannedServer extends Omit<ServerPlan, 'launch' | 'variables' | 'values' | 'callsWithheld'> {
  readonly command?: readonly string[];
  readonly url?: string;
  readonly cwd?: string;
  readonly env: readonly string[];
  readonly headers: readonly string[];
}

export interface PlanReport extends Omit<Plan, 'servers'>, Pick<PlanRecord, 'approval' | 'admitted'> {
  readonly servers: readonly PlannedServer[];
  readonly notChecked: readonly NotChecked[];
}

export const plan = (options: PlanOptions & CommonOptions = {}): Promise<PlanReport> =>
  withContext('plan', options, async (context) => {
    const scenario = await loadScenario(options, context);
    return withJob(options, context, (job) =>
      withPlan(job, { named: scenario?.named }, async (planned) => {
        let admission = await admitPlan(planned, { sealed: true });
        const { servers, ...sealed } = admission.plan;
        if (options.accept && (sealed.decision === 'allow' || sealed.decision === 'review')) {
          remember(admission.plan, context);
          admission = await admitPlan(planned, { sealed: true });
        }
        const { approval, admitted } = admission.record;
        const notChecked = planned.unwanted.map(({ gap }) => gap);
        for (const [index, { recipe, request }] of planned.wanted.entries()) {
          const prepared = servers[index]?.decision === 'deny' ? undefined : await recipe?.prepare();
          if (prepared && prepared.status !== 'staged')
            notChecked.push({
              what: `the code of ${request.name}`,
              reason: prepared.reason,
              target: request.target,
              server: request.name,
            });
        }
        return redactDeep(
          { ...sealed, approval, admitted, servers: servers.map(describeServer), notChecked },
          concealedBy(planned),
        );
      }),
    );
  });

function describeServer({ launch, variables: _, values, callsWithheld: __, ...server }: ServerPlan): PlannedServer {
  const { command, url } = describeLaunch(launch);
  const remote = launch.kind === 'remote';
  return {
    ...server,
    command,
    url,
    cwd: launch.kind === 'stdio' ? launch.cwd : remote ? undefined : '<project>',
    env: remote ? [] : Object.keys({ ...launch.env, ...values }).sort(),
    headers: remote ? Object.keys(launch.headers).sort() : [],
  };
}
