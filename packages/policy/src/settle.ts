import {
  type Area,
  areaOf,
  type Finding,
  type HookReport,
  type InstallScriptReport,
  type NotChecked,
  type ServerReport,
} from '@plugproof/core';
import { applyWaivers, type WaiverResult, type WaiverSet, waiverSet } from './waivers.ts';

/** What came of one workload, or of one thing that could not be run. Its findings are before any waiver. */
export interface WorkloadOutcome {
  /** The `path` of its target. */
  readonly target: string;
  readonly server?: ServerReport;
  readonly hook?: HookReport;
  readonly installScript?: InstallScriptReport;
  /** The packages of one install. `own` marks the one that was asked for. */
  readonly installed?: readonly { readonly name: string; readonly version?: string; readonly own: boolean }[];
  readonly findings: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
  /** Findings about its files that these make redundant. */
  readonly replaces?: readonly Finding[];
  /** Present when it was run and failed. */
  readonly failure?: {
    /** Those of `findings` that say how it failed. */
    readonly findings: readonly Finding[];
    /** The findings about its files that would explain the failure. */
    readonly causes: readonly Finding[];
  };
}

export interface Settled extends WaiverResult {
  /** The static and the live findings together, before any waiver. */
  readonly beforeWaivers: readonly Finding[];
  /** As `findings` and `waived`, but with the areas that `--only` leaves out. */
  readonly everyArea: WaiverResult;
  readonly servers: readonly ServerReport[];
  readonly hooks: readonly HookReport[];
  readonly installScripts: readonly InstallScriptReport[];
  readonly notChecked: readonly NotChecked[];
}

/**
 * Joins what one target's files said with what its workloads did, and applies the waivers.
 *
 * A failure is set aside only by a waiver that covers that very finding. A lowered severity, a rule that is off, an
 * ignored path, a baseline and `--only` all speak of kinds of findings, and none of them makes a dead server work.
 */
export function settleTarget(
  inspected: Pick<WorkloadOutcome, 'findings' | 'notChecked'>,
  outcomes: readonly WorkloadOutcome[],
  { waivers, only }: { readonly waivers: WaiverSet; readonly only?: readonly Area[] },
): Settled {
  const inArea = (area: Area | undefined) => !only || !area || only.includes(area);
  const countsAsError = (finding: Finding) =>
    inArea(areaOf(finding.rule)) && applyWaivers(waivers, [finding]).findings[0]?.severity === 'error';
  const { beforeWaivers, failures } = joinFindings(inspected.findings, outcomes, countsAsError);

  const isFailure = ({ fingerprint }: Finding) => failures.has(fingerprint);
  const waiversAlone = waiverSet({ waivers: waivers.waivers, today: waivers.today });
  const ofFailures = applyWaivers(waiversAlone, beforeWaivers.filter(isFailure));
  const ofOthers = applyWaivers(
    waivers,
    beforeWaivers.filter((finding) => !isFailure(finding)),
  );
  const everyArea = {
    findings: [...ofFailures.findings, ...ofOthers.findings],
    waived: [...ofFailures.waived, ...ofOthers.waived],
  };
  const isShown = (finding: Finding) => isFailure(finding) || inArea(areaOf(finding.rule));
  const findings = everyArea.findings.filter(isShown);

  const isWaived = ({ fingerprint }: Finding) => ofFailures.waived.some((each) => each.fingerprint === fingerprint);
  const entries = <Entry extends object>(entryOf: (outcome: WorkloadOutcome) => Entry | undefined): Entry[] =>
    outcomes.flatMap((outcome) => {
      const [entry, { failure }] = [entryOf(outcome), outcome];
      if (!entry || !failure) return entry ? [entry] : [];
      return [{ ...entry, failureWaived: failure.findings.length > 0 && failure.findings.every(isWaived) }];
    });
  // What a host would reject did not run. While an error says why, the gate fails without a second word.
  const hasError = findings.some(({ severity }) => severity === 'error');
  const notChecked = [inspected, ...outcomes]
    .flatMap((part) => part.notChecked)
    .filter(({ code }) => code !== 'unread-file' || !hasError)
    .map((gap) => (isRejection(gap) && !hasError ? { ...gap, required: true } : gap))
    .filter(({ area, required }) => required || inArea(area));
  return {
    beforeWaivers,
    everyArea,
    findings,
    waived: everyArea.waived.filter(isShown),
    servers: entries(({ server }) => server),
    hooks: entries(({ hook }) => hook),
    installScripts: entries(({ installScript }) => installScript),
    notChecked,
  };
}

export const isRejection = ({ code }: NotChecked): boolean => code === 'server-rejected' || code === 'unread-file';

/** One cause gives one finding: a failure folds into its cause, but only while that cause still fails the gate. */
function joinFindings(
  fromFiles: readonly Finding[],
  outcomes: readonly WorkloadOutcome[],
  countsAsError: (finding: Finding) => boolean,
) {
  const joined = new Map(fromFiles.map((finding) => [finding.fingerprint, finding]));
  const failures = new Set<string>();
  for (const { server, hook, findings, failure, replaces = [] } of outcomes) {
    for (const { fingerprint } of replaces) joined.delete(fingerprint);
    const ranIn = server?.hosts ?? (hook ? [hook.host] : []);
    const cause = failure?.causes.find(countsAsError);
    for (const finding of findings) {
      const isFailure = failure?.findings.includes(finding);
      if (isFailure && cause) {
        joined.set(cause.fingerprint, { ...cause, detail: finding.detail ?? cause.detail });
        continue;
      }
      // Hosts that run one server or hook differently give the same finding again.
      const earlier = joined.get(finding.fingerprint);
      const hosts = [...new Set([...(earlier?.hosts ?? []), ...(finding.hosts ?? ranIn)])];
      const kept = !earlier || (isFailure && !failures.has(finding.fingerprint)) ? finding : earlier;
      joined.set(finding.fingerprint, { ...kept, hosts: hosts.length > 0 ? hosts : undefined });
      if (isFailure) failures.add(finding.fingerprint);
    }
  }
  return { beforeWaivers: [...joined.values()], failures };
}
