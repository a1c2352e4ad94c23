import type { Report, TargetReport } from './report.ts';
import type { ScriptReport } from './script-report.ts';
import type { ServerReport } from './server-report.ts';

/** A server has an entry for each way in which it is started. It counts once, and only if every entry `counts`. */
export function countServers(
  { targets }: Pick<Report, 'targets'>,
  counts: (entry: ServerReport) => boolean = () => true,
): number {
  const identityOf = ({ sameAs, name }: ServerReport) => sameAs ?? name;
  return targets.reduce((sum, { servers }) => {
    const excluded = new Set(servers.filter((entry) => !counts(entry)).map(identityOf));
    return sum + new Set(servers.map(identityOf)).size - excluded.size;
  }, 0);
}

export const isProbed = ({ outcome }: ServerReport): boolean => outcome === 'probed';

/** Such a server, hook or install script keeps a gate from passing, and its evidence from being ready, whatever the findings say. */
export const hasUnwaivedFailure = ({ outcome, failureWaived }: ServerReport | ScriptReport): boolean =>
  outcome === 'failed' && !failureWaived;

/** All of a target that executes. */
export const executablesOf = ({
  servers,
  hooks = [],
  installScripts = [],
}: Pick<TargetReport, 'servers' | 'hooks' | 'installScripts'>): (ServerReport | ScriptReport)[] => [
  ...servers,
  ...hooks,
  ...installScripts,
];
