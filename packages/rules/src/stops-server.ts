import type { Finding } from '@plugproof/core';

/** Faults in the files that keep a server from starting. A failed start beside one of them has the same cause. */
const STATIC_CAUSES: readonly string[] = [
  'packaging/missing-bin',
  'packaging/no-shebang',
  'packaging/crlf-shebang',
  'packaging/missing-import',
  'packaging/undeclared-import',
  'packaging/uninstalled-modules',
  'packaging/local-specifier',
];

const LIVE_CAUSES: readonly string[] = ['packaging/install-failed', 'protocol/start-failed', 'protocol/timeout'];

/** Launch commands that are attacks in themselves. */
const HOSTILE: readonly string[] = ['security/piped-download', 'security/encoded-command', 'security/loader-variable'];

const severityOf = (finding: Finding) => finding.originalSeverity ?? finding.severity;

export const explainsFailedStart = (finding: Finding): boolean =>
  severityOf(finding) === 'error' && STATIC_CAUSES.includes(finding.rule);

export const stopsServer = (finding: Finding): boolean =>
  explainsFailedStart(finding) || (severityOf(finding) === 'error' && LIVE_CAUSES.includes(finding.rule));

export const forbidsLaunch = (finding: Finding): boolean =>
  severityOf(finding) === 'error' && HOSTILE.includes(finding.rule);
