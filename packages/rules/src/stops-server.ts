import { areaOf, type Finding } from '@plugproof/core';

/** Faults in the files that keep a server from starting. A failed start beside one of them has the same cause. */
const STATIC_CAUSES: readonly string[] = [
  'packaging/missing-bin',
  'packaging/no-console-script',
  'packaging/broken-console-script',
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

/** We try the server after a failed install script, but its users' install ends there. */
const STOPPERS: readonly string[] = [...STATIC_CAUSES, ...LIVE_CAUSES, 'dependencies/install-script-failed'];

export const stopsServer = (finding: Finding): boolean =>
  severityOf(finding) === 'error' && STOPPERS.includes(finding.rule);

export const forbidsLaunch = (finding: Finding): boolean =>
  severityOf(finding) === 'error' && HOSTILE.includes(finding.rule);

const FAILED_STARTS: readonly string[] = ['protocol/start-failed', 'packaging/install-failed'];

/** The rules that report the end of a process or a session. */
const ENDINGS: readonly string[] = [
  ...LIVE_CAUSES,
  'protocol/crashed',
  'behaviour/limit-reached',
  'behaviour/read-only-package',
];

/** Of a failed server's findings, those that say how it failed; and of its files' findings, those that would say why. */
export function failureOf(server: string, live: readonly Finding[], fromFiles: readonly Finding[]) {
  const errors = live.filter(({ severity }) => severity === 'error');
  const endings = errors.filter(({ rule }) => ENDINGS.includes(rule));
  // Otherwise the probe gave up on a server that broke the protocol.
  const findings = endings.length > 0 ? endings : errors.filter(({ rule }) => areaOf(rule) === 'protocol');
  const neverStarted = findings.length > 0 && findings.every(({ rule }) => FAILED_STARTS.includes(rule));
  const causes = fromFiles.filter((finding) => explainsFailedStart(finding) && (finding.server ?? server) === server);
  return { findings, causes: neverStarted ? causes : [] };
}
