import { AREAS, type NotChecked, type NotCheckedCode } from './finding.ts';
import type { Report, TargetReport } from './report.ts';

/** plugproof 0.1 wrote no codes, so its wording, which can never change, is read here and nowhere else. */
const FIRST_WORDING: readonly (readonly [RegExp, NotCheckedCode])[] = [
  [/^known advisories$/, 'advisories'],
  [/^calls to /, 'tools-not-called'],
  [/^the signature of /, 'signature-unverified'],
  [/^the other areas$/, 'other-areas'],
];

/** A stored report with the keys that logic branches on, whichever release wrote it. */
export function withCodes(report: Report): Report {
  const notChecked = report.notChecked.map(withCode);
  const typedAreas = notChecked.find(({ code }) => code === 'other-areas')?.reason.split(/[ ,]/);
  return {
    ...report,
    notChecked,
    targets: report.targets.map((target) => withWaivedFailures(target, report)),
    only: report.only ?? (typedAreas && AREAS.filter((area) => typedAreas.includes(area))),
  };
}

function withCode(gap: NotChecked): NotChecked {
  const code = gap.code ?? FIRST_WORDING.find(([wording]) => wording.test(gap.what))?.[1];
  return code ? { ...gap, code } : gap;
}

const FIRST_FAILURES = /^protocol\/|^packaging\/install-failed$|^behaviour\/(?:limit-reached|read-only-package)$/;

/** Later releases say of each failed server whether its failure was waived. */
function withWaivedFailures(target: TargetReport, { waived }: Report): TargetReport {
  const wasWaived = (server: string) =>
    waived.some(
      (finding) =>
        finding.waiver.by === 'waiver' &&
        (finding.originalSeverity ?? finding.severity) === 'error' &&
        finding.target === target.path &&
        finding.server === server &&
        FIRST_FAILURES.test(finding.rule),
    );
  const servers = target.servers.map((server) =>
    server.outcome === 'failed' ? { ...server, failureWaived: server.failureWaived ?? wasWaived(server.name) } : server,
  );
  return { ...target, servers };
}
