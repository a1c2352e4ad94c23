import { PlugproofError, type Report } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import {
  admitPlan,
  archivesAt,
  attest,
  auditAdmission,
  type Conclusions,
  type Context,
  checkScenario,
  compareWithOlder,
  concludeReport,
  concludeRun,
  concludeUnrun,
  forTarget,
  type Gate,
  hideKeyFrom,
  type Inspected,
  inspectTargets,
  isFor,
  judgeRuns,
  loadScenario,
  openOlderReleases,
  openRunContext,
  type PlannedRun,
  type PlannedScenario,
  planTargets,
  prepareAttestation,
  prepareSigning,
  type Resolved,
  type RunContext,
  resolveTargets,
  runScenarios,
  runWorkloads,
  type Scenario,
  type Settings,
  type Signing,
  type SigningOptions,
  scenariosOf,
} from '@plugproof/engine/internal';
import { loadLiveRules } from '@plugproof/rules';
import { type CommonOptions, withContext } from './context.ts';
import { type CheckOptions, type LaunchOptions, nothingToCompare } from './settings/options.ts';
import { resolveSettings } from './settings/settings.ts';

export interface GateOptions extends CheckOptions, LaunchOptions, SigningOptions {
  /** False: judge, and sign, the files alone. */
  readonly run?: boolean;
  /** A request file to run as an end-to-end test. */
  readonly scenario?: string;
  /** What to compare with: `published`, a git ref, a report, an evidence file or a target. */
  readonly against?: string;
  /** If the gate passes, keep the tested tarball or wheel in this file, or that of each package in this folder. */
  readonly pack?: string;
  /** Gets the report before evidence and tarball are written, so that it is not lost if writing them fails. */
  readonly onReport?: (report: Report) => void;
}

export interface GateResult {
  readonly report: Report;
  /** The archives that `pack` kept. */
  readonly kept?: readonly string[];
  /** The archives that were in its folder already, and that this run did not test. */
  readonly untested?: readonly string[];
  /** Why the evidence or the tarball was not written. The report is still worth having. */
  readonly notWritten?: PlugproofError;
}

/** What a gate does beside judging its targets. */
interface Extras extends Pick<GateOptions, 'run' | 'against' | 'pack' | 'onReport'> {
  readonly signing?: Signing;
  /** The key that no workload may see. It is `signing`, also in the gate of an older release, which signs nothing. */
  readonly key?: Signing;
  readonly scenario?: Scenario;
  /** For an older release: the newer one's scenarios. They are not run, but their `upstream` answers its requests too. */
  readonly routes?: readonly PlannedScenario[];
  readonly mustCompare?: boolean;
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
  const archives = options.pack === undefined ? [] : archivesAt(options.pack, context.cwd);
  const written = [...(options.written ?? []), options.evidence ?? [], archives].flat();
  const settings = await resolveSettings({ ...options, written }, context);
  const mustCompare = settings.judging.failOnChange;
  const result = await runGate(settings, context, { ...options, signing, key: signing, scenario, mustCompare });
  const isUntested = (file: string) => file !== options.pack && !result.kept?.includes(file);
  return { ...result, untested: archives.filter(isUntested) };
}

/** The stages of a gate, in order. */
export async function runGate(settings: Settings, context: Context, extras: Extras = {}): Promise<GateResult> {
  await using resolved = await resolveTargets(settings.targets, { ...context, willInstall: true });
  const inspected = await inspectTargets(resolved, settings.judging, context);
  return await gateInspected(inspected, resolved, settings, context, extras);
}

async function gateInspected(
  inspected: readonly Inspected[],
  resolved: Resolved,
  settings: Settings,
  context: Context,
  extras: Extras,
): Promise<GateResult> {
  const scenarios = extras.run === false ? [] : await scenariosOf(extras.scenario, inspected, settings, context);
  const planned = planTargets(inspected, settings.launch, context, scenarios);
  await using running = openRunContext(planned.plan, resolved, settings, context, extras.routes ?? scenarios);

  // Whatever can be refused is refused before any of this release starts.
  for (const each of scenarios)
    checkScenario(
      each,
      inspected.filter(({ found }) => isFor(each, found.path)),
    );
  if (extras.key) hideKeyFrom(planned.plan, extras.key);
  const attestation = await prepareAttestation(
    extras,
    { ...resolved, inspected, plan: planned.plan },
    settings.targets,
    running,
  );
  await using older = await openOlderReleases(extras.against, inspected, settings, context);
  if (extras.mustCompare && older.releases.length === 0) throw nothingToCompare();

  const conclusions =
    extras.run === false
      ? {
          targets: inspected.map((each) =>
            concludeUnrun(each, '--no-run', forTarget(settings.judging, each.found.path), running.secrets),
          ),
        }
      : await admitAndRun(planned, inspected, scenarios, settings, running, extras);
  // An older release runs second, so that it can be given what was made up to start this one.
  const gateOlder: Gate = async (targets, opened, alike, given, paths) => {
    const routes = scenarios.flatMap((each) => {
      const target = each.target && paths.get(each.target);
      return each.target && !target ? [] : { ...each, target };
    });
    return (await gateInspected(targets, opened, alike, given, { run: extras.run, key: extras.key, routes })).report;
  };
  const compare =
    older.releases.length > 0
      ? (current: Report) => compareWithOlder(current, older.releases, gateOlder, settings, context)
      : undefined;
  const report = await concludeReport({ ...conclusions, command: 'gate', compare }, resolved, settings, context);
  extras.onReport?.(report);
  try {
    await running.traffic.save();
    return { report, kept: await attest(attestation, report, running) };
  } catch (error) {
    if (error instanceof PlugproofError && error.code === 'not-written') return { report, notWritten: error };
    throw error;
  }
}

async function admitAndRun(
  { plan, skipped }: PlannedRun,
  inspected: readonly Inspected[],
  scenarios: readonly PlannedScenario[],
  { judging }: Settings,
  running: RunContext,
  { signing }: Extras,
): Promise<Omit<Conclusions, 'command'>> {
  const admission = await admitPlan(plan, running, { sealed: signing !== undefined });
  auditAdmission(admission, running);
  const { permits, record } = admission;
  const runs = await runWorkloads(permits, inspected, running);
  const { results, sessions } = await runScenarios(
    record.admitted ? scenarios : [],
    { permits, skipped, inspected },
    running,
  );
  const outcomes = [...(await judgeRuns(runs, sessions, running)), ...skipped];
  const targets = inspected.map((each) => {
    const { path } = each.found;
    const concluded = concludeRun(each, outcomes, forTarget(judging, path), running.secrets);
    return { ...concluded, target: { ...concluded.target, scenario: results.get(path) } };
  });
  return { targets, plan: record, scenario: results.get(undefined), liveRules: await loadLiveRules() };
}
