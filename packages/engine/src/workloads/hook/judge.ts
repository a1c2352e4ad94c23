import { areaOf, type Finding, type HookReport, type NotChecked } from '@plugproof/core';
import { combineBehaviour } from '@plugproof/core/internal';
import { INLINE_SHELL } from '@plugproof/manifest-schema/internal';
import type { WorkloadOutcome } from '@plugproof/policy/internal';
import { applyRules, estimateTokens, explainsFailedStart, loadLiveRules } from '@plugproof/rules';
import { type HookRun, loadHookRules, observationGaps, trafficGaps } from '@plugproof/rules/internal';
import type { RunContext } from '../../run/context.ts';
import type { Attempt, Judging } from '../kind.ts';
import { ENV_FILE } from './behaviour.ts';
import type { HookResult } from './drive.ts';
import { hookOf } from './hooks.ts';
import { hookEntry, unstartedHook } from './outcome.ts';

export async function judgeHook(
  attempt: Attempt<HookResult>,
  judging: Judging,
  context: RunContext,
): Promise<WorkloadOutcome> {
  const { workload, inspected, session } = judging;
  const hosted = hookOf(workload, inspected);
  if (attempt.status !== 'driven') {
    const refused = attempt.status === 'not-started' ? attempt.refused : undefined;
    const gap: NotChecked = { code: 'hooks-not-run', what: 'hooks', reason: attempt.reason, required: !refused };
    return unstartedHook(hosted, workload.target, gap, context.secrets, refused);
  }
  const { answerRulesFor, diagnose, nameOf } = await loadHookRules();
  const { run } = attempt.result;
  const exits = [...attempt.result.exits, ...(session?.exits ?? [])];
  const facts = { target: inspected.target, hookRun: run, behaviour: attempt.result.exits.at(-1)?.behaviour };
  const own = applyRules(answerRulesFor(run), facts, { ...inspected.scope, secrets: context.secrets });
  const findings = [...own, ...(await judgeBehaviour({ ...attempt.result, exits }, judging, context))];
  // A refusal that the host passes over in silence is an error, but the hook has not failed.
  const isReported = run.firings.some(({ reading }) => reading.rejected || reading.errorExit);
  const failures = own.filter(
    ({ rule, severity }) =>
      areaOf(rule) === 'hooks' && severity === 'error' && (rule !== 'hooks/ineffective-block' || isReported),
  );
  const diagnosis = diagnose(facts);
  // A scenario's real input stands in for one that we had to make up.
  const isCovered = session?.crashed === false && diagnosis?.firing.tool?.madeUp;
  const lack = diagnosis?.cause === 'lack' && !isCovered ? diagnosis.lack : undefined;

  const hook: HookReport = {
    ...hookEntry(hosted, context.secrets),
    outcome: failures.length > 0 ? 'failed' : lack ? 'not-started' : 'ran',
    reason: failures[0]?.message ?? lack?.reason,
    sandbox: exits[0]?.receipt,
    behaviour: combineBehaviour(exits.map(({ behaviour }) => behaviour)),
    ...(failures.length === 0 && !lack && describeAnswers(run)),
  };
  const gaps: NotChecked[] = [
    ...(lack
      ? [{ code: lack.code, what: nameOf(run), reason: lack.reason, area: 'hooks' as const, required: true }]
      : []),
    ...(lack || failures.length > 0 ? [] : unjudgedEnd(run, nameOf(run))),
    ...(attempt.result.workerLeft ? [WORKER_GAP] : []),
    ...trafficGaps(workload, hook),
    ...observationGaps(hook),
  ];
  return {
    target: workload.target,
    hook,
    findings,
    notChecked: gaps.map((gap) => ({ ...gap, target: workload.target })),
    failure: failures.length > 0 ? { findings: failures, causes: causesOf(failures, inspected.findings) } : undefined,
  };
}

// These gaps are not required: the hook may be sound, and no option would close them.
const WORKER_GAP: NotChecked = {
  code: 'not-observed',
  what: 'a process that a hook left running',
  reason: 'it was ended soon after the last hook, so what it does later was not seen',
  area: 'hooks',
};

function unjudgedEnd({ hook, firings }: HookRun, name: string): NotChecked[] {
  const gap = (what: string, reason: string): NotChecked[] => [{ code: 'not-judged', what, reason, area: 'hooks' }];
  const last = firings.at(-1);
  if (!last || last.trial === 'impossible') return [];
  if (last.ending !== 'exited') return gap(`how ${name} ends`, 'it was still running in the background');
  const reason = "a command exited with an error in the scratch project, and may not in a user's";
  return hook.event === INLINE_SHELL && last.code !== 0 ? gap(name, reason) : [];
}

function describeAnswers({ firings }: HookRun): Pick<HookReport, 'effects' | 'tokens' | 'milliseconds'> {
  const readings = firings.map(({ reading }) => reading);
  const effects = [
    ...(readings.some(({ blocks }) => blocks) ? ['blocked' as const] : []),
    ...(readings.some(({ approves }) => approves) ? ['approved' as const] : []),
    ...(readings.some(({ context, blocks }) => context && !blocks) ? ['added-context' as const] : []),
    ...(readings.some(({ rewritesInput }) => rewritesInput) ? ['rewrote-input' as const] : []),
  ];
  const ordinary = firings.filter(({ trial }) => trial !== 'dangerous' && trial !== 'repeated');
  const tokens = Math.max(...ordinary.map(({ reading: { context } }) => (context ? tokensOf(context) : 0)));
  return {
    effects: effects.length > 0 ? effects : undefined,
    tokens: tokens || undefined,
    milliseconds: Math.max(...ordinary.map(({ milliseconds }) => milliseconds)),
  };
}

const tokensOf = (text: string) => Math.max(1, estimateTokens({ name: text }) - estimateTokens({ name: '' }));

/** A sandbox does not say which of its hooks used it up. */
const OF_SANDBOX = ['behaviour/limit-reached', 'behaviour/cleanup-failed'];

/** Each fault is laid to its hook. Notes on ordinary acts, and faults of the sandbox, come once for all a host's hooks. */
async function judgeBehaviour(result: HookResult, { inspected }: Judging, context: RunContext): Promise<Finding[]> {
  const { nameOf, placeOf, withoutOwnPrograms } = await loadHookRules();
  const rules = (await loadLiveRules()).filter(({ id }) => areaOf(id) === 'behaviour');
  const ofSandbox = rules.filter(({ id }) => OF_SANDBOX.includes(id));
  const notes = rules.filter(({ severity }) => severity === 'note');
  const faults = rules.filter((rule) => !ofSandbox.includes(rule) && !notes.includes(rule));
  const judge = (results: readonly HookResult[], chosen: typeof rules) => {
    const [first] = results;
    if (!first) return [];
    const processes = results.flatMap(({ run, exits }) =>
      exits.map(({ receipt, behaviour, ...exit }) => ({
        ...exit,
        limits: receipt.limits,
        behaviour: {
          ...withoutOwnPrograms(behaviour, run.hook.command?.value ?? ''),
          writes: behaviour.writes.filter(({ path }) => path !== ENV_FILE),
        },
      })),
    );
    const { run } = first;
    const isOne = results.every((each) => each.run.hook.event === run.hook.event);
    const facts = {
      target: inspected.target,
      // One script that does the same thing at several events gives one finding.
      actor: { kind: 'hook', name: isOne ? nameOf(run) : 'the hooks', at: placeOf(run), key: 'hooks' } as const,
      processes,
      behaviour: combineBehaviour(processes.map(({ behaviour }) => behaviour)),
      permissions: context.launch.permissions,
    };
    return applyRules(chosen, facts, { ...inspected.scope, secrets: context.secrets });
  };
  const { group = [] } = result;
  const acting = group.filter((each) => judge([each], notes).length > 0);
  return [...judge([result], faults), ...judge(group, ofSandbox), ...judge(acting, notes)];
}

const SCRIPT_FAULTS = [
  'manifest/missing-file',
  'manifest/not-executable',
  'manifest/not-shipped',
  'manifest/file-case',
];

/** The errors in the files that would explain a failure: those in the hook's command, or in a script that it names. */
function causesOf(failures: readonly Finding[], fromFiles: readonly Finding[]): Finding[] {
  const explains = (
    cause: Finding,
    { file, line, column = 0, endLine = line, endColumn = 0, detail = [] }: Finding,
  ) => {
    const name = cause.file?.split('/').at(-1);
    if (explainsFailedStart(cause)) return name !== undefined && detail.some((text) => text.includes(name));
    const isWithin =
      cause.line === line && (cause.column ?? 0) >= column && (endLine !== line || (cause.column ?? 0) < endColumn);
    // A script that several hooks run is reported at the first of them.
    const script = /<package>\/([^'":]+)/.exec(detail[0] ?? '')?.[1];
    const isSameScript = SCRIPT_FAULTS.includes(cause.rule) && script !== undefined && cause.snippet?.includes(script);
    return cause.file === file && (isSameScript || (isWithin && areaOf(cause.rule) !== 'security'));
  };
  return fromFiles.filter(
    (cause) => cause.severity === 'error' && failures.every((failure) => explains(cause, failure)),
  );
}
