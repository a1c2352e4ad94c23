import { PlugproofError, type Report } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import {
  admitPlan,
  attest,
  auditAdmission,
  type Conclusions,
  type Context,
  checkScenario,
  compareReports,
  concludeReport,
  concludeRun,
  concludeUnrun,
  hideKeyFrom,
  type Inspected,
  inspectTargets,
  judgeRuns,
  loadScenario,
  openRunContext,
  type PlannedRun,
  planTargets,
  prepareAttestation,
  prepareSigning,
  type RunContext,
  readIfSaved,
  resolveTargets,
  runScenario,
  runWorkloads,
  type Scenario,
  type Settings,
  type Signing,
  type SigningOptions,
  scenariosOf,
} from '@plugproof/engine/internal';
import { loadLiveRules } from '@plugproof/rules';
import { type CommonOptions, withContext } from './context.ts';
import type { CheckOptions, LaunchOptions } from './settings/options.ts';
import { forOlderRelease, resolveSettings } from './settings/settings.ts';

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

export interface GateResult {
  readonly report: Report;
  /** Why the evidence or the tarball was not written. The report is still worth having. */
  readonly notWritten?: PlugproofError;
}

/** What a gate does beside judging its targets. */
interface Extras extends Pick<GateOptions, 'run' | 'against' | 'pack' | 'onReport'> {
  readonly signing?: Signing;
  /** The key that no workload may see. It is `signing`, also in the gate of an older release, which signs nothing. */
  readonly key?: Signing;
  readonly scenario?: Scenario;
}

export const gate = (options: GateOptions & CommonOptions = {}): Promise<Report> =>
  withContext('gate', options, async (context) => {
    const { report, notWritten } = await gateWithOptions(options, context);
    if (notWritten) throw notWritten;
    return report;
  });

export async function gateWithOptions(options: GateOptions, given: Context): Promise<GateResult> {
  const signs = (options.sign ?? options.signEnv ?? options.evidence) !== undefined;
  const signing = signs ? prepareSigning(options, given) : undefined;
  const context = signing ? { ...given, env: signing.env } : given;
  if (options.scenario !== undefined && options.run === false)
    throw usage('--scenario and --no-run contradict each other');
  const scenario = options.scenario === undefined ? undefined : await loadScenario(options.scenario, context);
  const written = [...(options.written ?? []), options.evidence ?? [], options.pack ?? []].flat();
  const settings = await resolveSettings({ ...options, written }, context);
  return runGate(settings, context, { ...options, signing, key: signing, scenario });
}

/** The stages of a gate, in order. */
export async function runGate(settings: Settings, context: Context, extras: Extras = {}): Promise<GateResult> {
  await using resolved = await resolveTargets(settings.targets, { ...context, willInstall: true });
  const inspected = await inspectTargets(resolved, settings.judging, context);
  const scenarios = extras.run === false ? [] : await scenariosOf(extras.scenario, inspected, settings, context);
  const planned = planTargets(inspected, settings.launch, context, scenarios);
  await using running = openRunContext(planned.plan, resolved, settings, context);

  // Whatever can be refused is refused before any of this release starts.
  if (extras.scenario) checkScenario(extras.scenario, inspected);
  if (extras.key) hideKeyFrom(planned.plan, extras.key);
  const attestation = await prepareAttestation(extras, resolved, settings.targets, running);
  const older = await olderRelease(settings, context, extras);

  const conclusions =
    extras.run === false
      ? { targets: inspected.map((each) => concludeUnrun(each, '--no-run', settings.judging)) }
      : await admitAndRun(planned, inspected, settings, running, extras);
  const compare = older && ((current: Report) => compareReports(older, current, settings.judging));
  const report = await concludeReport({ ...conclusions, command: 'gate', compare }, resolved, settings, context);
  extras.onReport?.(report);
  try {
    await attest(attestation, report, running);
    return { report };
  } catch (error) {
    if (error instanceof PlugproofError && error.code === 'not-written') return { report, notWritten: error };
    throw error;
  }
}

async function admitAndRun(
  { plan, skipped }: PlannedRun,
  inspected: readonly Inspected[],
  { judging }: Settings,
  running: RunContext,
  { signing, scenario }: Extras,
): Promise<Omit<Conclusions, 'command'>> {
  const admission = await admitPlan(plan, running, { sealed: signing !== undefined });
  auditAdmission(admission, running);
  const { permits, record } = admission;
  const runs = await runWorkloads(permits, inspected, running);
  const calls =
    scenario && record.admitted ? await runScenario(scenario, { permits, skipped, inspected }, running) : undefined;
  const outcomes = [...(await judgeRuns(runs, calls?.sessions, running)), ...skipped];
  const targets = inspected.map((each) => concludeRun(each, outcomes, judging));
  return { targets, plan: record, scenario: calls?.result, liveRules: await loadLiveRules() };
}

/** A saved report or evidence file is read. Anything else is gated, in the same way as the newer release. */
async function olderRelease(
  settings: Settings,
  context: Context,
  { against, run, key }: Extras,
): Promise<Report | undefined> {
  if (against === undefined) return undefined;
  const saved = await readIfSaved(against, context);
  return saved ?? (await runGate(forOlderRelease(settings, against), context, { run, key })).report;
}
