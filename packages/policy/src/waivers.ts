import { areaOf, type Finding, globMatcher, type Severity, type WaivedFinding } from '@plugproof/core';

export interface Waiver {
  readonly fingerprint?: string;
  readonly rule?: string;
  /** A glob. */
  readonly file?: string;
  readonly target?: string;
  readonly server?: string;
  readonly reason: string;
  /** `YYYY-MM-DD`, the last day (UTC) on which it holds. */
  readonly expires?: string;
}

/** All that can keep a finding from counting, or change its severity. */
export interface WaiverSettings {
  /** By rule id or `AREA/*`. */
  readonly rules?: Readonly<Record<string, Severity | 'off'>>;
  readonly ignore?: readonly string[];
  readonly waivers?: readonly Waiver[];
  /** The findings of an earlier report. */
  readonly baseline?: readonly Pick<Finding, 'fingerprint' | 'severity'>[];
  /** `YYYY-MM-DD`. */
  readonly today: string;
}

export interface WaiverResult {
  readonly findings: readonly Finding[];
  readonly waived: readonly WaivedFinding[];
}

/** The settings, prepared once for any number of findings. */
export interface WaiverSet {
  readonly waivers: readonly Waiver[];
  readonly today: string;
  readonly levels: NonNullable<WaiverSettings['rules']>;
  readonly ignores: (file: string) => boolean;
  readonly baseline: ReadonlyMap<string, Severity>;
}

export const waiverSet = ({
  rules = {},
  ignore = [],
  waivers = [],
  baseline = [],
  today,
}: WaiverSettings): WaiverSet => ({
  waivers,
  today,
  levels: rules,
  ignores: globMatcher(ignore),
  baseline: new Map(baseline.map(({ fingerprint, severity }) => [fingerprint, severity])),
});

/** Sets aside the findings that do not count. None is dropped, so a report shows every waiver that was used. */
export function applyWaivers(set: WaiverSet, given: readonly Finding[]): WaiverResult {
  const findings: Finding[] = [];
  const waived: WaivedFinding[] = [];
  for (const original of given) {
    const level = levelOf(set, original);
    const changed = level && level !== 'off' && level !== original.severity;
    const finding = changed ? { ...original, severity: level, originalSeverity: original.severity } : original;
    const waiver = waiverFor(set, finding);
    if (waiver) waived.push({ ...finding, waiver });
    else findings.push(finding);
  }
  return { findings, waived };
}

/** The indexes of the waivers that have expired, and of the others that cover none of these findings. */
export function lapsedWaivers(set: WaiverSet, waived: readonly Finding[]): { expired: number[]; unused: number[] } {
  const indexes = (holds: (waiver: Waiver) => boolean) =>
    set.waivers.flatMap((waiver, index) => (holds(waiver) ? index : []));
  return {
    expired: indexes((waiver) => hasExpired(set, waiver)),
    unused: indexes((waiver) => !hasExpired(set, waiver) && !waived.some((finding) => covers(waiver, finding))),
  };
}

const levelOf = ({ levels }: WaiverSet, { rule }: Finding) => levels[rule] ?? levels[`${areaOf(rule)}/*`];

const hasExpired = ({ today }: WaiverSet, { expires = today }: Waiver): boolean => expires < today;

function waiverFor(set: WaiverSet, finding: Finding): WaivedFinding['waiver'] | undefined {
  const waiver = set.waivers.find((each) => !hasExpired(set, each) && covers(each, finding));
  if (waiver) return { by: 'waiver', reason: waiver.reason, expires: waiver.expires };
  if (levelOf(set, finding) === 'off') return { by: 'config', reason: 'the rule is off' };
  if (finding.file !== undefined && set.ignores(finding.file)) return { by: 'config', reason: 'the path is ignored' };
  const before = set.baseline.get(finding.fingerprint);
  // A warning that has since become an error counts again.
  if (before === 'error' || (before && finding.severity !== 'error'))
    return { by: 'baseline', reason: 'it is in the baseline' };
  return undefined;
}

const covers = (waiver: Waiver, finding: Finding): boolean =>
  (['fingerprint', 'rule', 'target', 'server'] as const).every(
    (key) => waiver[key] === undefined || waiver[key] === finding[key],
  ) &&
  (waiver.file === undefined || (finding.file !== undefined && globMatcher([waiver.file])(finding.file)));
