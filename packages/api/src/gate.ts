import { mapBounded, type Report } from '@plugproof/core';
import type { Admission } from '@plugproof/policy';
import { loadLiveRules } from '@plugproof/rules';
import { type CommonOptions, type Context, withContext } from './context.ts';
import type { Signing, SigningOptions } from './evidence.ts';
import { concludeJob, concludeTarget } from './job/conclude.ts';
import { withJob } from './job/job.ts';
import { startNothing } from './job/unstarted.ts';
import { mergeResults } from './launch/merge-results.ts';
import { admitPlan, auditAdmission, CONCURRENCY, type Planned, withPlan } from './launch/planning.ts';
import { notStarted, probeServer } from './launch/probe-server.ts';
import { loadScenario, type Scenario } from './launch/scenario.ts';
import { concealedBy } from './launch/start.ts';
import type { CheckOptions, LaunchOptions } from './options.ts';

export interface GateOptions extends CheckOptions, LaunchOptions, SigningOptions {
  /** False: judge, and sign, the files alone. */
  readonly run?: boolean;
  /** A request file to run as an end-to-end test. */
  readonly scenario?: string;
  /** A report, evidence file or target to compare with. */
  readonly against?: string;
  /** Keep the tested tarball here, if the gate passes. */
  readonly pack?: string;
  /** Gets the report before evidence and tarball are written, so that it is not lost if writing them fails. */
  readonly onReport?: (report: Report) => void;
}

export const gate = (options: GateOptions & CommonOptions = {}): Promise<Report> =>
  withContext('gate', options, (context) => runGate(options, context));

export async function runGate(options: GateOptions, given: Context): Promise<Report> {
  const signs = (options.sign ?? options.signEnv ?? options.evidence) !== undefined;
  const signing = signs ? (await import('./evidence.ts')).prepareSigning(options, given) : undefined;
  const context = signing ? { ...given, env: signing.env } : given;
  const scenario = await loadScenario(options, context);
  const written = [...(options.written ?? []), options.evidence, options.pack].filter((file) => file !== undefined);
  return withJob({ ...options, written }, context, (job) =>
    withPlan(job, { named: scenario?.named }, async (planned) => {
      context.audit.conceal?.(concealedBy(planned));
      scenario?.checkServers(planned);
      const release = await releaseStep(planned, signing, options.pack, written);
      const compare = await compareStep(planned, options);
      const current = options.run === false ? withoutRunning(planned) : await runAll(planned, signs, scenario);
      const report = compare ? await compare(current) : current;
      options.onReport?.(report);
      await release?.(report);
      return report;
    }),
  );
}

async function releaseStep(
  planned: Planned,
  signing: Signing | undefined,
  pack: string | undefined,
  written: readonly string[],
) {
  if (!signing && pack === undefined) return undefined;
  return (await import('./launch/release.ts')).prepareRelease(planned, { signing, pack, written });
}

/** Gets the older release first, so that a wrong name is found before anything of the newer one starts. */
async function compareStep({ job }: Planned, options: GateOptions) {
  if (options.against === undefined) return undefined;
  const { compareReports, loadOld } = await import('./compare.ts');
  const { sandbox, image, serverEnv, args, bin, allowHosts, call, observe, timeout, hosts, config, run } = options;
  const alike = { sandbox, image, serverEnv, args, bin, allowHosts, call, observe, timeout, hosts, config, run };
  const old = await loadOld(options.against, job.context, (target) =>
    runGate({ ...alike, requireApproval: options.requireApproval, targets: [target] }, job.context),
  );
  return (report: Report) => compareReports(old, report, { sift: job.sieve.sift });
}

function withoutRunning({ job, examined }: Planned): Report {
  const targets = examined.map((each) => concludeTarget(each, startNothing(each, '--no-run'), job));
  return concludeJob(job, targets, { command: 'gate' });
}

async function runAll(planned: Planned, sealed: boolean, scenario?: Scenario): Promise<Report> {
  const { job, examined, wanted, unwanted } = planned;
  const admission: Admission = await admitPlan(planned, { sealed });
  auditAdmission(admission, job);
  const results = await mapBounded(admission.servers, CONCURRENCY, async (leave, index) => {
    const server = wanted[index];
    if (!server) throw new Error('the plan has a server that was not requested');
    const result =
      'refusal' in leave
        ? notStarted(server, leave.refusal, { refused: true })
        : await probeServer(leave, server, planned);
    return { ...result, examined: server.examined };
  });
  const passed = unwanted.map(({ gap, ...rest }) => ({ ...rest, findings: [], notChecked: [gap] }));
  const all = [...results, ...passed];
  const targets = examined.map((each) =>
    concludeTarget(
      each,
      mergeResults(
        each,
        all.filter((result) => result.examined === each),
      ),
      job,
    ),
  );
  return concludeJob(job, targets, {
    command: 'gate',
    plan: admission.record,
    scenario: admission.record.admitted ? await scenario?.run(planned, admission) : undefined,
    liveRules: await loadLiveRules(),
  });
}
