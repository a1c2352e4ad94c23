import { areaOf, type Changes, type NotChecked, type Report, type TargetReport } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { assembleReport } from '@plugproof/policy';
import { applyWaivers, isRejection } from '@plugproof/policy/internal';
import { applyRules, loadChangeRules, loadComparison } from '@plugproof/rules';
import type { JudgingSettings } from '../settings.ts';

type Judging = Pick<JudgingSettings, 'waivers' | 'failOnChange' | 'ofTarget'>;

/** Which old target each new one is compared with, by path, and why the others are not. */
export interface Pairing {
  readonly pairs: ReadonlyMap<string, string>;
  readonly gaps: readonly NotChecked[];
}

/** The new report, with what changed since the old one and the findings about that. */
export const compareReports = (old: Report, next: Report, judging: Judging, pairing?: Pairing): Promise<Report> =>
  withChanges(next, old, next, judging, pairing);

/** The changes alone, as `diff` judges them: a fault that both releases have does not count. */
export const diffReports = (old: Report, next: Report, judging: Judging): Promise<Report> =>
  withChanges(withoutJudgement(old, next), old, next, judging);

async function withChanges(
  base: Report,
  old: Report,
  next: Report,
  judging: Judging,
  pairing?: Pairing,
): Promise<Report> {
  const { failOnChange } = judging;
  const [{ compareTargets }, changeRules] = await Promise.all([loadComparison(), loadChangeRules()]);
  const changesOnly = base !== next;
  // A gate already reports a new error as itself.
  const rules = changeRules.filter(({ id }) => changesOnly || id !== 'changes/new-error');
  const { pairs, gaps } = pairing ?? (await pairByName(old, next, failOnChange));
  const oldTargets = new Map(old.targets.map((target) => [target.path, target]));
  const compared = new Map<TargetReport, Changes>();
  for (const after of next.targets) {
    const before = pairs.has(after.path) && oldTargets.get(pairs.get(after.path) ?? '');
    if (!before) continue;
    const changes = compareTargets(withFindings(before, old), withFindings(after, next));
    // What `--against` names is a release, wherever it is kept.
    compared.set(after, {
      ...changes,
      fromReleased: !changesOnly || changes.fromReleased,
      failOnChange: failOnChange || undefined,
    });
  }
  const judged = Array.from(compared, ([{ path, name }, changes]) => {
    const findings = applyRules(rules, { changes }, { path, identity: name, reviewing: changes.reviewing });
    return applyWaivers((judging.ofTarget?.(path) ?? judging).waivers, findings);
  });
  const area = 'changes' as const;
  const notCompared: NotChecked[] = [
    ...[...compared].flatMap(([{ path }, changes]) =>
      changes.notCompared.map((gap) => ({ ...gap, target: path, area })),
    ),
    ...gaps,
  ];
  return assembleReport({
    ...base,
    findings: [...base.findings, ...judged.flatMap(({ findings }) => findings)],
    waived: [...base.waived, ...judged.flatMap(({ waived }) => waived)],
    notChecked: [
      ...base.notChecked,
      ...notCompared.map((gap) => ({ code: 'not-compared' as const, ...gap })),
      ...old.notChecked.filter(({ code }) => code === 'signature-unverified'),
    ],
    rules: [...base.rules, ...rules],
    targets: next.targets.map((target) => ({
      ...target,
      areas: [
        ...(changesOnly ? [] : target.areas.filter((each) => each.area !== area)),
        { area, status: compared.has(target) ? 'pass' : 'not-checked' },
      ],
      changes: compared.get(target),
      scenario: changesOnly ? undefined : target.scenario,
    })),
  });
}

async function pairByName(old: Report, next: Report, failOnChange?: boolean): Promise<Pairing> {
  const { both, added, removed } = (await loadComparison()).pairTargets(old.targets, next.targets);
  // Two releases with no package in common were not compared at all.
  const required = ((both.length === 0 || failOnChange) && !next.shard) || undefined;
  const reason = 'the old release has no such package';
  return {
    pairs: new Map(both.map(([before, after]) => [after.path, before.path])),
    gaps: [
      ...added.map(({ path }) => ({ what: 'changes', reason, target: path, area: 'changes' as const, required })),
      ...(next.shard ? [] : removed).map(({ name }) => ({
        what: name,
        reason: 'only the old release has this package',
        required,
      })),
    ],
  };
}

function withFindings(target: TargetReport, { findings, waived, notChecked }: Report) {
  const own = (item: { readonly target?: string }) => (item.target ?? target.path) === target.path;
  return { target, findings: findings.filter(own), waived: waived.filter(own), notChecked: notChecked.filter(own) };
}

/** The new report less its own findings. What kept either side from being seen stays, and so does its count of errors. */
function withoutJudgement(old: Report, next: Report): Report {
  const errors = next.findings.filter(({ severity, rule }) => severity === 'error' && areaOf(rule) !== 'changes');
  const fitness: NotChecked = {
    code: 'not-judged',
    what: `whether the new release, with its ${plural(errors.length, 'error')}, is fit to use`,
    reason: 'diff judges only what changed; gate judges a release',
  };
  // What a tool that was never called would do is unknown, so "no change" does not speak for it.
  const unseen = next.notChecked.map((gap) => (isRejection(gap) ? { ...gap, required: true } : gap));
  const gaps = unseen.filter(
    ({ required, area, code }) =>
      (required && area !== 'changes') || code === 'signature-unverified' || code === 'tools-not-called',
  );
  return {
    ...next,
    command: 'diff',
    findings: [],
    waived: [],
    notChecked: [
      ...gaps.map((gap) => ({ ...gap, area: gap.target ? ('changes' as const) : undefined })),
      ...(errors.length > 0 ? [fitness] : []),
    ],
    plan: [next.plan, old.plan].find((plan) => plan?.admitted === false) ?? next.plan,
    scenario: undefined,
  };
}
