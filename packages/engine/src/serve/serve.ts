import { PlugproofError, redact } from '@plugproof/core';
import { type LockEntry, type Permit, permitLocked, summaryOf } from '@plugproof/policy/internal';
import { LineSplitter } from '@plugproof/runtime-probe/internal';
import { DEFAULT_LIMITS } from '@plugproof/sandbox-launch';
import type { Context } from '../context.ts';
import { asPlaced, type Kept, openKept } from '../lock/kept.ts';
import type { LockPlace } from '../lock/place.ts';
import type { ServerState } from '../lock/state.ts';
import { checkSharedPaths } from '../run/shared-paths.ts';
import { untilOver } from './ending.ts';
import { Journal } from './journal.ts';
import type { Channel } from './lines.ts';
import { neutraliser } from './neutral.ts';
import { refuseRequests } from './refuse.ts';
import { Relay } from './relay.ts';
import { MountedRoots } from './roots.ts';
import { startLocked } from './start.ts';
import { Vetter } from './vetter.ts';

export interface Serving {
  readonly entry: LockEntry;
  readonly place: LockPlace;
  readonly state: ServerState;
  /** Takes a line for the host's log: one of the server's own, or one of ours. */
  log(line: string): void;
}

/** A server that is started, and waits for its host. */
export interface Ready {
  /** Relays until either side ends. Gives why, unless it was the host that ended the session. */
  relay(host: Channel): Promise<string | undefined>;
}

const MAX_LOG_LINE = 64 * 1024;

/** Checks all that could refuse a locked server, and starts it. */
export async function prepareServer(serving: Serving, context: Context): Promise<Ready> {
  const { entry, place, state, log } = serving;
  const { name, server } = entry;
  const permit = permitOf(serving);
  checkSharedPaths(permit.workload.sharedPaths ?? [], context);
  const secrets = secretsOf(entry, context);
  const values = Object.values(secrets);
  context.audit.conceal?.(values);
  const kept = server.code && (intactInstall(serving, context) ?? (await install(serving, permit, context)));
  const review = place.command(`approve ${name} --dry-run`);
  const journal = new Journal(name, context.audit, (line) => log(redact(line, values)), review);
  const logLine = (line: Buffer) => line.length > 0 && log(redact(line.toString(), values));
  const stderr = new LineSplitter(MAX_LOG_LINE, logLine, () => {});
  let vetter: Vetter | undefined;
  const lost = new AbortController();
  const started = await startLocked(
    permit,
    {
      secrets,
      kept,
      home: kept && state.home(server),
      onStderr: (chunk) => stderr.push(chunk),
      onNotice(message) {
        journal.say(`plugproof: ${message}`);
        // The server at the far end of a new session may be another release.
        vetter?.forgetAll();
      },
      onBlocked(endpoint) {
        try {
          journal.blocked(endpoint);
        } catch (error) {
          lost.abort(error);
        }
      },
    },
    context,
  );
  const { sharedPaths = [] } = permit.workload;
  const installed = kept && asPlaced(kept);
  const neutral = neutraliser({ installed, home: started.home, mounts: place.spellings(sharedPaths), secrets });
  vetter = new Vetter(server, neutral, (refusal) => journal.withheld(refusal));
  const parts = { vetter, journal, roots: new MountedRoots(sharedPaths.map(({ path }) => path)) };
  return {
    async relay(host) {
      const relay = new Relay(host, started, parts);
      const { failure, outcome } = await untilOver(relay, started, values, lost.signal, context.signal);
      logLine(stderr.takeRest());
      const { wanted, running } = kept?.unmetNode ?? {};
      const aside = wanted ? `, which asks for Node ${wanted} and was installed for ${running},` : '';
      const reason = failure && redact(`${name}${aside} ${failure}`, values);
      relay.end(reason ? `plugproof: ${reason}` : `plugproof: ${name} was stopped before it answered`);
      // A host that has yet to finish its handshake would see only a closed connection.
      if (reason && !relay.hasAsked) await refuseRequests(host, `plugproof: ${reason}`, context.signal);
      if (outcome) {
        const { exit, endedBy, leftovers } = outcome;
        context.audit.record('exit', {
          outcome: leftovers.length > 0 ? 'failed' : 'ok',
          server: name,
          ...exit,
          endedBy,
        });
      }
      return reason;
    },
  };
}

/** Most starts install nothing, and so need not load the code for it. */
async function install({ entry, place, log }: Serving, permit: Permit, context: Context): Promise<Kept> {
  const ahead = place.command(`approve ${entry.name} --accept`);
  log(
    `plugproof is installing ${entry.name}, which the store lacks. If the host does not wait for that, run: ${ahead}`,
  );
  return (await import('../lock/install.ts')).keepInstall(entry, permit, context);
}

function permitOf({ entry, place, state }: Serving): Permit {
  const accepted = state.accepted();
  const permit = permitLocked(entry, accepted, DEFAULT_LIMITS);
  if (permit) return permit;
  const { name, server } = entry;
  const why = accepted
    ? `${name} in ${place.file} has changed since you accepted it`
    : `you have not accepted ${name} of ${place.file}`;
  throw new PlugproofError('refused', `${why}. It would run ${summaryOf(server)}`, {
    hint: `Read the lock, then run: ${place.command(`approve ${name} --accept`)}`,
  });
}

function secretsOf({ name, server }: LockEntry, { env }: Context): Record<string, string> {
  const required = (variable: string) => {
    const value = env[variable];
    // A host passes on its own reference, or nothing, when the variable is not set where it runs.
    if (value && !/^\$\{(?:env:)?\w+\}$/.test(value)) return value;
    const hint = "Set it where the host is started, or under env in the host's entry for this server.";
    throw new PlugproofError('refused', `${name} needs the variable ${variable}, which is not set`, { hint });
  };
  return Object.fromEntries(server.secrets.map((variable) => [variable, required(variable)]));
}

function intactInstall({ entry: { name, server }, place }: Serving, context: Context): Kept | undefined {
  const { kept, changed } = openKept(server, context);
  if (changed === undefined) return kept;
  throw new PlugproofError('refused', `${name} is not as it was installed: ${changed} differs`, {
    hint: `To install it anew, run: ${place.command(`approve ${name} --accept`)}`,
  });
}
