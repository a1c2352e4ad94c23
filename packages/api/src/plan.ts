import { type NotChecked, PLACES, type PlanRecord, redactDeep } from '@plugproof/core';
import { mapLaunch, spell } from '@plugproof/core/internal';
import {
  admitPlan,
  inspectTargets,
  loadScenario,
  openRunContext,
  planTargets,
  type RunContext,
  rememberApproval,
  resolveTargets,
  scenariosOf,
} from '@plugproof/engine/internal';
import type { Plan, ServerPlan } from '@plugproof/policy';
import type { Workload } from '@plugproof/policy/internal';
import { describeLaunch } from '@plugproof/rules/internal';
import { type CommonOptions, withContext } from './context.ts';
import type { LaunchOptions } from './settings/options.ts';
import { resolveSettings } from './settings/settings.ts';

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
  /** The packages whose install scripts are run first, with the same network and no secrets. */
  readonly installScripts?: readonly string[];
}

export interface PlanReport extends Omit<Plan, 'servers'>, Pick<PlanRecord, 'approval' | 'admitted'> {
  readonly servers: readonly PlannedServer[];
  /** Each hook, once for each host that runs it. Absent when there is none. */
  readonly hooks?: readonly PlannedServer[];
  readonly notChecked: readonly NotChecked[];
}

export const plan = (options: PlanOptions & CommonOptions = {}): Promise<PlanReport> =>
  withContext('plan', options, async (context) => {
    const scenario = options.scenario === undefined ? undefined : await loadScenario(options.scenario, context);
    const settings = await resolveSettings(options, context);
    await using resolved = await resolveTargets(settings.targets, context);
    const inspected = await inspectTargets(resolved, settings.judging, context);
    const scenarios = await scenariosOf(scenario, inspected, settings, context);
    const planned = planTargets(inspected, settings.launch, context, scenarios);
    await using running = openRunContext(planned.plan, resolved, settings, context);
    let admission = await admitPlan(planned.plan, running, { sealed: true });
    const { digest, decision, sandbox, workloads } = admission.plan;
    if (options.accept && (decision === 'allow' || decision === 'review')) {
      rememberApproval(admission.plan, context);
      admission = await admitPlan(planned.plan, running, { sealed: true });
    }
    const { approval, admitted } = admission.record;
    const notChecked = [
      ...planned.skipped.flatMap((each) => each.notChecked),
      ...(await uninstallable(workloads, running)),
    ];
    const described = (wanted: string) =>
      Promise.all(workloads.filter(({ kind }) => kind === wanted).map((each) => describeInstalled(each, running)));
    const [servers, hooks] = [await described('server'), await described('hook')];
    return redactDeep(
      {
        formatVersion: 1,
        digest,
        decision,
        sandbox,
        approval,
        admitted,
        servers,
        ...(hooks.length > 0 && { hooks }),
        notChecked,
      },
      running.secrets,
    );
  });

/** The digest cannot cover code that could not be installed. */
async function uninstallable(workloads: readonly Workload[], { installer }: RunContext): Promise<NotChecked[]> {
  const gaps: NotChecked[] = [];
  for (const workload of workloads.filter(({ decision }) => decision !== 'deny')) {
    const { name, target, kind } = workload;
    const installed = await installer.install(workload);
    if (installed.status === 'installed') continue;
    gaps.push({
      code: kind === 'hook' ? 'hooks-not-run' : 'server-not-started',
      what: `the code of ${name}`,
      reason: installed.reason,
      target,
      server: kind === 'server' ? name : undefined,
    });
  }
  return gaps;
}

async function describeInstalled(workload: Workload, { installer }: RunContext): Promise<PlannedServer> {
  const installed = workload.decision === 'deny' ? undefined : await installer.install(workload);
  const names = installed?.status === 'installed' ? installed.parts.flatMap((part) => part.skippedScripts) : [];
  return { ...describeWorkload(workload), ...(names.length > 0 && { installScripts: names }) };
}

function describeWorkload(workload: Workload): PlannedServer {
  // Values are left out, since a plan is pasted into pull requests. The rest says in other words what is shown.
  const {
    id,
    kind,
    installs,
    command: started,
    sandbox,
    launch: words,
    variables,
    values,
    callsWithheld,
    scriptsOffDigest,
    ...shown
  } = workload;
  const launch = mapLaunch(words, spell);
  const { command, url } = describeLaunch(launch);
  const remote = launch.kind === 'remote';
  const container = started?.container;
  return {
    ...shown,
    command,
    url,
    // An image says itself where it starts.
    cwd: remote || container ? undefined : launch.kind === 'stdio' ? launch.cwd : PLACES.project,
    env: remote ? [] : Object.keys({ ...(container ?? launch).env, ...values }).sort(),
    headers: remote ? Object.keys(launch.headers).sort() : [],
  };
}
