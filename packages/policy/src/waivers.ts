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

export interface Leniency {
  /** By rule id or `AREA/*`. */
  readonly rules?: Readonly<Record<string, Severity | 'off'>>;
  readonly ignore?: readonly string[];
  readonly waivers?: readonly Waiver[];
  /** The findings of an earlier report. */
  readonly baseline?: readonly Pick<Finding, 'fingerprint' | 'severity'>[];
  /** `YYYY-MM-DD`. */
  readonly today: string;
}

export interface Sifted {
  readonly findings: readonly Finding[];
  readonly waived: readonly WaivedFinding[];
}

export interface Sieve {
  /** Sets aside the findings that do not count. None is dropped, so a report shows every leniency that was used. */
  sift(findings: readonly Finding[]): Sifted;
  /** Indexes of the waivers that have expired, and of the others that `sift` has not used so far. */
  lapsed(): { readonly expired: readonly number[]; readonly unused: readonly number[] };
}

export function createSieve({ rules = {}, ignore = [], waivers = [], baseline = [], today }: Leniency): Sieve {
  const ignored = globMatcher(ignore);
  const known = new Map(baseline.map(({ fingerprint, severity }) => [fingerprint, severity]));
  const all = waivers.map((waiver, index) => ({
    waiver,
    index,
    used: false,
    expired: (waiver.expires ?? today) < today,
  }));
  const levelOf = ({ rule }: Finding) => rules[rule] ?? rules[`${areaOf(rule)}/*`];

  function excuse(finding: Finding): WaivedFinding['waiver'] | undefined {
    const holding = all.filter(({ waiver, expired }) => !expired && covers(waiver, finding));
    for (const entry of holding) entry.used = true;
    const waiver = holding[0]?.waiver;
    if (waiver) return { by: 'waiver', reason: waiver.reason, expires: waiver.expires };
    if (levelOf(finding) === 'off') return { by: 'config', reason: 'the rule is off' };
    if (finding.file !== undefined && ignored(finding.file)) return { by: 'config', reason: 'the path is ignored' };
    const before = known.get(finding.fingerprint);
    // A warning that has become an error is news.
    if (before === 'error' || (before && finding.severity !== 'error'))
      return { by: 'baseline', reason: 'it is in the baseline' };
    return undefined;
  }

  return {
    sift(given) {
      const sifted = { findings: [] as Finding[], waived: [] as WaivedFinding[] };
      for (const raw of given) {
        const level = levelOf(raw);
        const finding =
          level && level !== 'off' && level !== raw.severity
            ? { ...raw, severity: level, originalSeverity: raw.severity }
            : raw;
        const waiver = excuse(finding);
        if (waiver) sifted.waived.push({ ...finding, waiver });
        else sifted.findings.push(finding);
      }
      return sifted;
    },
    lapsed: () => ({
      expired: all.filter(({ expired }) => expired).map(({ index }) => index),
      unused: all.filter(({ expired, used }) => !expired && !used).map(({ index }) => index),
    }),
  };
}

const covers = (waiver: Waiver, finding: Finding): boolean =>
  (['fingerprint', 'rule', 'target', 'server'] as const).every(
    (key) => waiver[key] === undefined || waiver[key] === finding[key],
  ) &&
  (waiver.file === undefined || (finding.file !== undefined && globMatcher([waiver.file])(finding.file)));
