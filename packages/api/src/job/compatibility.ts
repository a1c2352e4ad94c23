import { type Finding, HOST_IDS, type HostId, type HostSupport, redact } from '@plugproof/core';
import { type Format, type Problem, readTarget, type Target } from '@plugproof/manifest-schema';

type Fault = Pick<Finding, 'hosts' | 'message'> & { readonly effect?: Problem['effect'] };

const PLUGIN_FORMATS: readonly Format[] = ['codex', 'claude-code', 'cursor', 'agent-plugin'];
const MAX_REASONS = 5;

function support(host: HostId, faults: readonly Fault[], targeted: boolean): HostSupport {
  const own = faults.filter(({ hosts }) => !hosts?.length || hosts.includes(host));
  const rejections = own.filter(({ effect }) => effect === 'reject');
  const causes =
    rejections.length > 0 ? rejections : own.filter(({ effect, hosts }) => effect === 'skip' && hosts?.length);
  const reasons = [...new Set(causes.map(({ message }) => redact(message)))];
  return {
    host,
    status: rejections.length > 0 ? 'does-not-load' : causes.length > 0 ? 'partial' : 'loads',
    targeted,
    reasons:
      reasons.length > MAX_REASONS
        ? [...reasons.slice(0, MAX_REASONS), `and ${reasons.length - MAX_REASONS} more`]
        : reasons,
  };
}

/** Codex and Claude Code load plugins that were made for others. That goes in the matrix, and never in the verdict. */
export async function foreignHosts(target: Target): Promise<HostSupport[]> {
  if (target.onlyHosts || !target.formats.some((format) => PLUGIN_FORMATS.includes(format))) return [];
  const rows: HostSupport[] = [];
  for (const host of ['codex', 'claude-code'] as const) {
    if (!target.hosts.includes(host))
      rows.push(support(host, (await readTarget({ ...target, onlyHosts: [host] })).problems, false));
  }
  return rows;
}

/** What each host would do, from the findings before any waiver: a waiver does not make a host load something. */
export function compatibilityOf(
  target: Target,
  findings: readonly Finding[],
  foreign: readonly HostSupport[],
  dead: readonly Finding[],
): HostSupport[] {
  // A bare server has no host of its own; any of them can be told to start it.
  const anyHost = target.hosts.length === 0;
  if (anyHost && target.servers.length === 0) return [];
  // A server.json that lists the package beside it names the same server again, and is not started.
  const effect = anyHost && target.servers.filter(({ unstarted }) => !unstarted).length <= 1 ? 'reject' : 'skip';
  const faults: Fault[] = [
    ...findings.filter((finding) => finding.hosts),
    ...dead.map(
      ({ hosts, message }): Fault => ({ hosts: hosts ?? (anyHost ? HOST_IDS : target.hosts), message, effect }),
    ),
  ];
  return (target.onlyHosts ?? HOST_IDS).map((host) => {
    const targeted = target.hosts.includes(host);
    if (targeted || anyHost) return support(host, faults, targeted);
    return (
      foreign.find((row) => row.host === host) ?? {
        host,
        status: 'does-not-load',
        targeted,
        reasons: ['it has no manifest for this host'],
      }
    );
  });
}
