import { type Finding, HOST_IDS, type HostId, type HostSupport, redact, type ServerReport } from '@plugproof/core';
import type { Problem, Target } from '@plugproof/manifest-schema';
import { HOSTS } from '@plugproof/manifest-schema/internal';
import { isOfUnusedBin } from '../packaging/npm-package.ts';
import { explainsFailedStart, stopsServer } from '../stops-server.ts';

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

/**
 * What each host would do, from the findings before any waiver: a waiver does not make a host load something.
 * `entries` say what came of running the target's servers.
 */
export function hostMatrix(
  target: Target,
  findings: readonly Finding[],
  foreign: readonly HostSupport[],
  entries: readonly ServerReport[] = [],
): HostSupport[] {
  const anyHost = target.hosts.length === 0;
  if (anyHost && target.servers.length === 0) return [];
  // A bare server has no host of its own; any of them can be told to start it.
  const bare = target.servers.filter(
    ({ hosts, format }) => anyHost || (hosts.length === 0 && ['npm', 'python'].includes(format)),
  );
  const ofHosts = findings.filter((finding) => finding.hosts);
  const stops = (fallback: readonly HostId[], effect: LoadObstacle['effect'], among = findings) =>
    among.filter(stopsServer).map(({ hosts, message }) => ({ hosts: hosts ?? fallback, message, effect }));
  // When a package is one server and nothing else, a host has nothing left to load without it.
  const isOnlyServer = bare.filter(({ unstarted }) => !unstarted).length <= 1;
  const ofPlugin = findings.filter((finding) => !isOfUnusedBin(target, finding));
  const asPlugin = [...ofHosts, ...stops(target.hosts, 'skip', ofPlugin)];
  const bareEntries = entries.filter(({ hosts }) => !hosts);
  // A fault in the files foretells a failed start, and a start that was seen outweighs that.
  const hasStarted = bareEntries.length > 0 && bareEntries.every(({ outcome }) => outcome === 'probed');
  const ofBare = findings.filter((finding) => !(hasStarted && explainsFailedStart(finding)));
  const asBare = [...ofHosts, ...stops(HOST_IDS, isOnlyServer ? 'reject' : 'skip', ofBare)];
  return (target.onlyHosts ?? HOST_IDS).map((host) => {
    const targeted = target.hosts.includes(host);
    const isPlugins = target.readings.some(({ hosts }) => hosts.includes(host));
    if (targeted && (isPlugins || bareEntries.length === 0)) return hostSupport(host, asPlugin, targeted);
    const asForeign = foreign.find((row) => row.host === host);
    if (targeted || (bare.length > 0 && asForeign?.status !== 'loads'))
      return asSeen(hostSupport(host, asBare, targeted), bareEntries);
    return asForeign ?? { host, status: 'does-not-load', targeted, reasons: ['it has no manifest for this host'] };
  });
}

/** No file says that a bare server works, so a host loads it only if it was seen to, over a transport of that host's. */
function asSeen(support: HostSupport, entries: readonly ServerReport[]): HostSupport {
  const probed = entries.filter(({ outcome }) => outcome === 'probed');
  const { types } = HOSTS[support.host].client;
  // A host speaks stdio to a command that it starts, and HTTP only to a URL.
  const isUsable = ({ transport = 'stdio', url }: ServerReport) =>
    transport === 'stdio' || (url !== undefined && types[transport] !== undefined);
  if (support.status === 'does-not-load' || probed.some(isUsable)) return support;
  const [seen] = probed;
  const reason = seen
    ? `it was seen to work only over ${seen.transport === 'sse' ? 'SSE' : 'HTTP'}, and not over stdio`
    : 'the server was not seen to work';
  return { ...support, status: 'not-checked', reasons: [reason] };
}
