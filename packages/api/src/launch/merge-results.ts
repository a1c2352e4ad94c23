import type { Area, Finding, NotChecked } from '@plugproof/core';
import { explainsFailedStart } from '@plugproof/rules';
import type { Ran } from '../job/conclude.ts';
import type { Examined } from '../job/examine.ts';
import type { ServerResult } from './probe-server.ts';

const FAILED_STARTS: readonly string[] = ['protocol/start-failed', 'packaging/install-failed'];

/** Joins what the files said and what the servers did, so that one cause is one finding. */
export function mergeResults(examined: Examined, results: readonly ServerResult[]): Ran {
  const findings = new Map(examined.findings.map((finding) => [finding.fingerprint, finding]));
  for (const { report, findings: live } of results) {
    for (const finding of live) {
      const cause = FAILED_STARTS.includes(finding.rule) ? causeOf(finding, examined.findings) : undefined;
      if (cause) {
        findings.set(cause.fingerprint, { ...cause, detail: finding.detail ?? cause.detail });
        continue;
      }
      const earlier = findings.get(finding.fingerprint);
      const hosts = [...new Set([...(earlier?.hosts ?? []), ...(finding.hosts ?? report.hosts ?? [])])];
      findings.set(finding.fingerprint, { ...(earlier ?? finding), hosts: hosts.length > 0 ? hosts : undefined });
    }
  }
  const servers = results.map(({ report }) => report);
  const observed = servers.some(
    ({ behaviour, outcome }) =>
      outcome === 'probed' && Object.values(behaviour?.channels ?? {}).some((coverage) => coverage !== 'not-observed'),
  );
  const probed = servers.some(({ outcome }) => outcome === 'probed');
  const areas: Area[] = [
    ...(probed ? (['security', 'compatibility', 'protocol'] as const) : []),
    ...(observed ? (['behaviour'] as const) : []),
  ];
  return {
    servers,
    findings: [...findings.values()],
    notChecked: [...results.flatMap((result) => result.notChecked), ...unstageable(examined, results)],
    areas,
  };
}

const unstageable = ({ target, found }: Examined, results: readonly ServerResult[]): NotChecked[] =>
  results.length === 0 && target.formats.includes('python')
    ? [
        {
          what: 'its Python server',
          reason: 'plugproof does not install Python packages; install it, then gate its command after --',
          target: found.path,
          area: 'protocol',
          required: true,
        },
      ]
    : [];

const causeOf = (failure: Finding, known: readonly Finding[]): Finding | undefined =>
  known.find(
    (finding) => explainsFailedStart(finding) && (finding.server === undefined || finding.server === failure.server),
  );
