import type { NotChecked } from '@plugproof/core';
import type { Server, Target } from '@plugproof/manifest-schema';
import type { WorkloadOutcome } from '@plugproof/policy/internal';
import { unstartedEntry } from '@plugproof/rules/internal';
import { servedAs } from '../../entries/served.ts';
import type { Inspected } from '../../inspect/inspect.ts';
import type { LaunchSettings } from '../../settings.ts';

/** The outcome of a server that no plan will hold. */
export function skipServer(
  server: Server,
  { found, target }: Inspected,
  why: Omit<NotChecked, 'what'>,
): WorkloadOutcome {
  const gap = { code: 'server-not-started', what: `server ${server.name}`, ...why } as const;
  return {
    target: found.path,
    server: why.required || !isRunAnotherWay(server, target) ? unstartedEntry(server, why.reason) : undefined,
    findings: [],
    notChecked: [{ ...gap, target: found.path, server: server.name }],
  };
}

/** Why a server has no launch. */
export function whyNoLaunch({ name, unstarted }: Server, { findings }: Inspected): Omit<NotChecked, 'what'> {
  if (unstarted) return { reason: unstarted.reason, required: unstarted.required };
  // Without an error that rejects it, the entry is switched off.
  const rejected = findings.some(
    ({ severity, effect, server }) =>
      severity === 'error' && (server === undefined ? effect === 'reject' : server === name),
  );
  return {
    code: rejected ? 'server-rejected' : 'server-not-started',
    reason: 'there is nothing here that a host would start',
  };
}

/**
 * `serve` needs the user's store and approvals and makes a sandbox of its own, so it cannot run in ours. A command that
 * was typed with `--sandbox none` can, and tests the server through it.
 */
export function whyServed(server: Server, { sandbox }: LaunchSettings): Omit<NotChecked, 'what'> | undefined {
  const served = servedAs(server);
  if (!served || (!server.declared.command && sandbox.backend.value === 'none')) return undefined;
  const reason = `it is served from a lock, as "${served.name}"; check --locked checks the entry, and approve gates the server`;
  return { reason, required: true };
}

const isLocal = ({ launch }: Server): boolean => launch !== undefined && launch.kind !== 'remote';

/** A registry entry's remote, or its package for another registry, is the same server as the package that is run. */
function isRunAnotherWay({ sameAs }: Server, { servers, duplicates = [] }: Target): boolean {
  if (sameAs === undefined) return false;
  const isSame = (other: Server) => (other.sameAs ?? other.name) === sameAs;
  return (
    duplicates.some(isSame) ||
    servers.some((other) => isSame(other) && (isLocal(other) || other.unstarted?.code === 'started-elsewhere'))
  );
}
