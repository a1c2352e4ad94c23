import { type Finding, HOST_IDS, type HostId, type HostSupport, redact } from '@plugproof/core';
import type { Problem, Target } from '@plugproof/manifest-schema';
import { stopsServer } from '../stops-server.ts';

type LoadObstacle = Pick<Finding, 'hosts' | 'message'> & { readonly effect?: Problem['effect'] };

const MAX_REASONS = 5;

export function hostSupport(host: HostId, obstacles: readonly LoadObstacle[], targeted: boolean): HostSupport {
  const own = obstacles.filter(({ hosts }) => !hosts?.length || hosts.includes(host));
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

/** What each host would do, from the findings before any waiver: a waiver does not make a host load something. */
export function hostMatrix(
  target: Target,
  findings: readonly Finding[],
  foreign: readonly HostSupport[],
): HostSupport[] {
  // A bare server has no host of its own; any of them can be told to start it.
  const anyHost = target.hosts.length === 0;
  if (anyHost && target.servers.length === 0) return [];
  // When a package is one server and nothing else, a host has nothing left to load without it.
  const effect = anyHost && target.servers.filter(({ unstarted }) => !unstarted).length <= 1 ? 'reject' : 'skip';
  const obstacles: LoadObstacle[] = [
    ...findings.filter((finding) => finding.hosts),
    ...findings.filter(stopsServer).map(
      ({ hosts, message }): LoadObstacle => ({
        hosts: hosts ?? (anyHost ? HOST_IDS : target.hosts),
        message,
        effect,
      }),
    ),
  ];
  return (target.onlyHosts ?? HOST_IDS).map((host) => {
    const targeted = target.hosts.includes(host);
    if (targeted || anyHost) return hostSupport(host, obstacles, targeted);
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
