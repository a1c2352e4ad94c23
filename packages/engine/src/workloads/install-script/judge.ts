import type { InstallScript } from '@plugproof/artifact/internal';
import { type InstallScriptReport, isObject, type NotChecked, type Place, redact, toPointer } from '@plugproof/core';
import { combineBehaviour } from '@plugproof/core/internal';
import type { Install, Workload, WorkloadOutcome } from '@plugproof/policy/internal';
import { applyRules, loadLiveRules, type Rule } from '@plugproof/rules';
import { observationGaps, trafficGaps } from '@plugproof/rules/internal';
import type { Inspected } from '../../inspect/inspect.ts';
import { forTarget } from '../../per-target.ts';
import type { RunContext } from '../../run/context.ts';
import { configEntryOf, serverOf } from '../server/servers.ts';
import { ecosystemOf } from './build.ts';
import { notableBehaviour } from './notable.ts';
import type { ScriptRun } from './types.ts';
import { judgeWheel } from './wheel.ts';

/** A workload with its target. */
interface User {
  readonly workload: Workload;
  readonly inspected: Inspected;
}

interface Judging extends User {
  readonly install: Install;
  readonly rules: readonly Rule[];
  readonly context: RunContext;
}

/** The outcome of each install script, and what is wrong with the installed releases: once for each target that uses an install. */
export async function judgeInstalls(users: readonly User[], context: RunContext): Promise<WorkloadOutcome[]> {
  const outcomes: WorkloadOutcome[] = [];
  const judged = new Set<string>();
  for (const { workload, inspected } of users) {
    for (const install of workload.installs) {
      // A build that threw has been reported by the workload that waited for it.
      const build = await context.builds.get(JSON.stringify(install))?.catch(() => undefined);
      const key = JSON.stringify([workload.target, install]);
      if (!build || judged.has(key)) continue;
      judged.add(key);
      const judging = { workload, inspected, install, context, rules: await loadLiveRules() };
      const installed = await ecosystemOf(install)?.releases?.(build.staged);
      const server = install.kind === 'package' ? undefined : launcherOf(judging);
      const findings = applyRules(judging.rules, { target: inspected.target, server, installed }, inspected.scope);
      outcomes.push({ target: workload.target, findings, notChecked: [], installed });
      if (install.kind === 'package') outcomes.push(...(await judgeWheel(build, inspected, context)));
      outcomes.push(...build.runs.map((run) => judgeScript(run, judging)));
    }
  }
  return outcomes;
}

const launcherOf = ({ workload, inspected }: User) =>
  workload.kind === 'server' ? serverOf(workload, inspected) : undefined;

function judgeScript(run: ScriptRun, judging: Judging): WorkloadOutcome {
  const { script, ending, exit } = run;
  const { workload, inspected, context, rules } = judging;
  const name = `the ${script.event} script of ${script.package}`;
  const at = placeOf(script, judging);
  const exact = exit && notableBehaviour(exit.behaviour, script.event);
  const seen = { sandbox: exit?.receipt, behaviour: exact && combineBehaviour([exact]) };
  const fails = ending.kind === 'failed' && !script.removedOnFailure;
  const facts = {
    target: inspected.target,
    actor: { kind: 'install-script', name, at, key: `${script.package} ${script.event}` } as const,
    behaviour: seen.behaviour,
    // A limit that a compiler reaches is no fault of the package's, and is listed as a gap.
    processes: exit && [{ ...exit, behaviour: exact, limits: exit.receipt.limits, limitsHit: [] }],
    permissions:
      configEntryOf(workload, inspected)?.permissions ?? forTarget(context.launch, workload.target).permissions,
    failedScript: fails ? { ending: ending.how, words: ending.words } : undefined,
  };
  const findings = applyRules(rules, facts, { ...inspected.scope, secrets: context.secrets });
  const gaps: NotChecked[] = [
    ...trafficGaps(workload, seen),
    ...(exit ? [...observationGaps(seen)].filter(({ required }) => required) : []),
  ];
  if (ending.kind === 'unfinished')
    gaps.push({
      code: 'install-script-not-run',
      area: 'dependencies',
      what: name,
      reason: ending.reason,
      required: ending.cutShort,
    });
  const failures = findings.filter(({ rule }) => rule === 'dependencies/install-script-failed');
  // That the script runs on install goes without saying beside its failure.
  const replaces = inspected.findings.filter(
    ({ rule, file, line, column }) =>
      rule === 'dependencies/install-script' &&
      failures.some((failure) => failure.file === file && failure.line === line && failure.column === column),
  );
  return {
    target: workload.target,
    installScript: {
      package: script.package,
      version: script.version,
      script: script.event,
      command: redact(script.command, context.secrets),
      ...describeEnding(run),
      ...seen,
    },
    findings,
    notChecked: gaps.map((gap) => ({ ...gap, target: workload.target })),
    ...(fails && { replaces, failure: { findings: failures, causes: [] } }),
  };
}

function describeEnding({ script, ending, exit }: ScriptRun): Pick<InstallScriptReport, 'outcome' | 'reason'> {
  if (ending.kind === 'ran') return { outcome: 'ran' };
  if (ending.kind === 'dropped') return { outcome: 'not-started', reason: 'its optional package was removed' };
  const reason = ending.kind === 'failed' ? `it ${ending.how}` : ending.reason;
  const outcome = ending.kind === 'unfinished' ? 'not-started' : script.removedOnFailure ? 'ran' : 'failed';
  return {
    outcome,
    reason: exit && script.removedOnFailure ? `${reason}; as npm does, the optional package was removed` : reason,
  };
}

const buildSystemOf = ({ target: { files } }: Inspected): Place | undefined =>
  ['pyproject.toml', 'setup.py'].filter((file) => files.entry(file)).map((file) => ({ file }))[0];

/** The script itself, the dependency that brings it, or the launcher that fetches it. */
function placeOf({ own, event, package: name }: InstallScript, judging: Judging): Place | undefined {
  if (judging.install.kind !== 'package') return launcherOf(judging)?.at;
  if (event === 'build') return buildSystemOf(judging.inspected);
  const manifest = judging.inspected.target.packageJson ?? {};
  const has = (field: string, key: string) => isObject(manifest[field]) && key in manifest[field];
  if (own && !has('scripts', event)) return { file: 'binding.gyp' };
  const field = ['dependencies', 'optionalDependencies', 'peerDependencies'].find((each) => has(each, name));
  const keys = own ? ['scripts', event] : field ? [field, name] : ['dependencies'];
  return { file: 'package.json', pointer: toPointer(...keys) };
}
