import { areaOf, type Finding, type NotChecked, plural, type Report, type TargetReport } from '@plugproof/core';
import { assembleReport, type Sifted } from '@plugproof/policy';
import { applyRules, loadChangeRules, loadComparison, type Release } from '@plugproof/rules';
import type { Context } from './context.ts';
import { isSavedReport, readReport } from './saved-report.ts';
import { VERSION } from './version.ts';

/** One side of a comparison: a saved report or evidence file is read, and anything else is handed to `gate`. */
export const loadOld = async (
  argument: string,
  context: Context,
  gate: (target: string) => Promise<Report>,
): Promise<Report> => (isSavedReport(argument, context) ? readReport(argument, context) : gate(argument));

interface CompareOptions {
  /** Applies the configuration's waivers and severities to the findings about changes. */
  readonly sift?: (findings: Sifted['findings']) => Sifted;
  /** Judge the changes alone, as `diff` does, and not the new release as well. */
  readonly changesOnly?: boolean;
}

/** The new report, with what changed since the old one and the findings about it. */
export async function compareReports(
  old: Report,
  next: Report,
  { sift, changesOnly }: CompareOptions = {},
): Promise<Report> {
  const [{ compareTargets, pairTargets }, allRules] = await Promise.all([loadComparison(), loadChangeRules()]);
  // A gate already reports a new error as itself.
  const rules = allRules.filter(({ id }) => changesOnly || id !== 'changes/new-error');
  const { both, added, removed } = pairTargets(old.targets, next.targets);
  const compared = new Map(
    both.map(([before, after]) => [after, compareTargets(releaseOf(before, old), releaseOf(after, next))]),
  );
  const raw = [...compared].flatMap(([{ path, name }, changes]) =>
    applyRules(rules, { changes }, { path, identity: name }),
  );
  const { findings, waived } = sift?.(raw) ?? { findings: raw, waived: [] };
  const kept = changesOnly ? withoutJudgement(old, next) : next;
  // The new report was made before the changes could use a waiver.
  const nowUsed = ({ rule, message }: Finding) =>
    rule === 'manifest/unused-waiver' &&
    waived.some((each) => message.includes(each.fingerprint) || message.includes(each.rule));
  const strangers = both.length === 0 && !next.shard;
  const notChecked: NotChecked[] = [
    ...[...compared].flatMap(([{ path }, { notCompared }]) =>
      notCompared.map((gap) => ({ ...gap, target: path, area: 'changes' as const })),
    ),
    ...added.map(({ path }) => ({
      what: 'changes',
      reason: 'the old release has no such package',
      target: path,
      area: 'changes' as const,
      required: strangers || undefined,
    })),
    ...(next.shard ? [] : removed).map(({ name }) => ({
      what: name,
      reason: 'only the old release has this package',
      required: strangers || undefined,
    })),
    ...old.notChecked.filter(({ what }) => what.startsWith('the signature of ')),
  ];
  return assembleReport({
    ...kept,
    findings: [...kept.findings.filter((finding) => !nowUsed(finding)), ...findings],
    waived: [...kept.waived, ...waived],
    notChecked: [...kept.notChecked, ...notChecked],
    rules: [...kept.rules, ...rules],
    targets: next.targets.map((target) => ({
      ...target,
      areas: [
        ...(changesOnly ? [] : target.areas.filter(({ area }) => area !== 'changes')),
        { area: 'changes', status: compared.has(target) ? 'pass' : 'not-checked' },
      ],
      changes: compared.get(target),
    })),
  });
}

function releaseOf(target: TargetReport, { findings, waived, notChecked }: Report): Release {
  const own = (item: { readonly target?: string }) => (item.target ?? target.path) === target.path;
  return { target, findings: findings.filter(own), waived: waived.filter(own), notChecked: notChecked.filter(own) };
}

/** The new report less its own findings. What kept either side from being seen stays, and so does its count of errors. */
function withoutJudgement(old: Report, next: Report): Report {
  const errors = next.findings.filter(
    ({ severity, rule }) => severity === 'error' && areaOf(rule) !== 'changes',
  ).length;
  const fitness = {
    what: `whether the new release, with its ${plural(errors, 'error')}, is fit to use`,
    reason: 'diff judges only what changed; gate judges a release',
  };
  // What a tool that was never called would do is unknown, so "no change" does not speak for it.
  const gaps = next.notChecked.filter(
    ({ required, area, what }) => (required && area !== 'changes') || /^(the signature of|calls to) /.test(what),
  );
  return {
    ...next,
    tool: { name: 'plugproof', version: VERSION },
    command: 'diff',
    findings: [],
    waived: [],
    notChecked: [
      ...gaps.map((gap) => ({ ...gap, area: gap.target ? ('changes' as const) : undefined })),
      ...(errors > 0 ? [fitness] : []),
    ],
    plan: [next.plan, old.plan].find((plan) => plan?.admitted === false) ?? next.plan,
    scenario: undefined,
  };
}
