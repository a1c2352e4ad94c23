import {
  AREAS,
  type Area,
  type AreaStatus,
  areaOf,
  compareText,
  type Finding,
  type NotChecked,
  type Report,
  type RuleInfo,
  SEVERITIES,
  type TargetReport,
} from '@plugproof/core';
import { executablesOf, hasUnwaivedFailure } from '@plugproof/core/internal';
import { decide } from './verdict.ts';

/** A report before it is ordered and judged. A Report is one too, so parts of saved reports can be assembled again. */
export interface Draft extends Omit<Report, 'formatVersion' | 'verdict' | 'targets'> {
  readonly targets: readonly DraftTarget[];
}

export interface DraftTarget extends Omit<TargetReport, 'verdict' | 'areas'> {
  /** An area that is absent, or has the status `not-checked`, was not looked at. */
  readonly areas: readonly (Pick<AreaStatus, 'area'> & Partial<AreaStatus>)[];
}

/** Orders everything, drops repeats, and works out each status and verdict. */
export function assembleReport(draft: Draft): Report {
  const { failOn } = draft;
  const findings = unique(draft.findings, identityOf).sort(compareFindings);
  const waived = unique(draft.waived, identityOf).sort(compareFindings);
  const notChecked = unique(draft.notChecked, gapKey).sort((a, b) => compareText(gapKey(a), gapKey(b)));
  const [findingsOf, gapsOf] = [byTarget(findings), byTarget(notChecked)];
  const targets = draft.targets
    .map((target) => judgeTarget(target, findingsOf(target.path), gapsOf(target.path), draft))
    .sort((a, b) => compareText(a.path, b.path));
  const named = new Set([...findings, ...waived].map((finding) => finding.rule));
  const rules = unique(
    draft.rules.filter((rule) => named.has(rule.id)),
    (rule) => rule.id,
  );
  const others = [draft.scenario?.verdict, ...targets.map((target) => target.verdict)];
  return {
    formatVersion: 1,
    tool: draft.tool,
    command: draft.command,
    verdict: decide({ findings, notChecked, failOn, refused: draft.plan?.admitted === false, others }),
    failOn,
    findings,
    waived,
    notChecked,
    targets,
    rules: rules.map(describeRule).sort((a, b) => compareText(a.id, b.id)),
    plan: draft.plan,
    scenario: draft.scenario,
    only: draft.only,
    shard: draft.shard,
  };
}

export const describeRule = ({ id, severity, summary, why, fix }: RuleInfo): RuleInfo => ({
  id,
  severity,
  summary,
  why,
  fix,
});

function judgeTarget(
  target: DraftTarget,
  findings: readonly Finding[],
  notChecked: readonly NotChecked[],
  { failOn, command }: Draft,
): TargetReport {
  const { name, version, path, formats, compatibility, scenario } = target;
  const refused = executablesOf(target).some((each) => each.refused);
  // A diff judges only what changed. For it, a server that failed is one that could not be compared.
  const failed = command !== 'diff' && executablesOf(target).some(hasUnwaivedFailure);
  const verdict = decide({ findings, notChecked, failOn, failed, refused, others: [scenario?.verdict] });
  const areas = AREAS.flatMap((area): AreaStatus[] => {
    const given = target.areas.find((status) => status.area === area);
    const own = findings.filter((finding) => areaOf(finding.rule) === area);
    const unfinished = notChecked.some((gap) => gap.area === area && gap.required);
    if (!given && own.length === 0 && !unfinished) return [];
    const status = statusOf(area, own, unfinished, given !== undefined && given.status !== 'not-checked');
    // What keeps a host from loading it is counted in its own area, but this one must not read as a pass beside it.
    const hindered =
      area === 'compatibility' &&
      status.status === 'pass' &&
      compatibility.some((host) => host.targeted && (host.status === 'partial' || host.status === 'does-not-load'));
    return [hindered ? { ...status, status: verdict === 'fail' ? 'fail' : 'warn' } : status];
  });
  // The keys that are named first keep their place, whichever order the draft has them in.
  return Object.assign({ name, version, path, formats, verdict }, target, { verdict, areas });
}

function statusOf(area: Area, findings: readonly Finding[], unfinished: boolean, checked: boolean): AreaStatus {
  const [errors = 0, warnings = 0, notes = 0] = SEVERITIES.map(
    (level) => findings.filter(({ severity }) => severity === level).length,
  );
  const clean = checked ? 'pass' : 'not-checked';
  const status = errors ? 'fail' : unfinished ? 'incomplete' : warnings ? 'warn' : clean;
  return { area, status, errors, warnings, notes };
}

const identityOf = (finding: Finding) => `${finding.target}\n${finding.fingerprint}`;
const gapKey = (gap: NotChecked) => [gap.target, gap.server, gap.what, gap.reason].join('\n');

const compareFindings = (a: Finding, b: Finding): number =>
  compareText(a.target, b.target) ||
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
  compareText(a.rule, b.rule) ||
  compareText(a.file ?? '', b.file ?? '') ||
  (a.line ?? 0) - (b.line ?? 0) ||
  compareText(a.message, b.message) ||
  compareText(a.fingerprint, b.fingerprint);

const unique = <T>(items: readonly T[], key: (item: T) => string): T[] => [
  ...new Map(items.map((item) => [key(item), item])).values(),
];

function byTarget<T extends { readonly target?: string }>(items: readonly T[]): (path: string) => readonly T[] {
  const groups = new Map<string | undefined, T[]>();
  for (const item of items) {
    const group = groups.get(item.target);
    if (group) group.push(item);
    else groups.set(item.target, [item]);
  }
  return (path) => groups.get(path) ?? [];
}
