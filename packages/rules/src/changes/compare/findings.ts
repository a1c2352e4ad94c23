import { areaOf, type Changes, type Finding, type NotChecked, type TargetReport } from '@plugproof/core';
import { pairUp } from './pairs.ts';
import { pairServers } from './servers.ts';

/** One target of a report, with what the report says about it. */
export interface Release {
  readonly target: TargetReport;
  readonly findings: readonly Finding[];
  readonly waived: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
}

/** Whether `other` looked where this finding of `own` was made, so that its silence means something. */
function looked(other: Release, own: Release, finding: Finding): boolean {
  const area = areaOf(finding.rule);
  const status = other.target.areas.find((each) => each.area === area)?.status ?? 'not-checked';
  if (area === 'changes' || status === 'not-checked' || status === 'incomplete') return false;
  if (finding.rule === 'dependencies/advisory' && other.notChecked.some(({ code }) => code === 'advisories'))
    return false;
  if (area !== 'protocol' && area !== 'behaviour' && area !== 'compatibility') return true;
  const twins = pairServers(own.target.servers, other.target.servers).both.filter(
    ([{ name }]) => name === finding.server,
  );
  const watched = (server: TargetReport['servers'][number]) =>
    Object.values(server.behaviour?.channels ?? {}).filter((each) => each !== 'not-observed').length;
  return twins.every(
    ([mine, twin]) => twin.outcome === 'probed' && (area !== 'behaviour' || watched(twin) >= watched(mine)),
  );
}

export function compareFindings(old: Release, next: Release): Pick<Changes, 'newFindings' | 'resolvedFindings'> {
  // A finding that has become an error is news. The second key holds when the package or its server was renamed.
  const grave = ({ severity }: Finding) => severity === 'error';
  const { added, removed } = pairUp(
    [...old.findings, ...old.waived],
    [...next.findings, ...next.waived],
    (finding) => `${grave(finding)} ${finding.fingerprint}`,
    (finding) => `${grave(finding)} ${finding.rule} ${finding.message}`,
  );
  const standing = new Set(next.findings.map((finding) => finding.fingerprint));
  const brief = ({ rule, severity, message, server }: Finding) => ({ rule, severity, message, server });
  return {
    newFindings: added.filter((finding) => !('waiver' in finding) && looked(old, next, finding)).map(brief),
    resolvedFindings: removed
      .filter((finding) => !standing.has(finding.fingerprint) && looked(next, old, finding))
      .map(brief),
  };
}
