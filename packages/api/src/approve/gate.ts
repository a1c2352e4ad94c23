import { parseTarget } from '@plugproof/artifact/internal';
import { digestOf, PlugproofError } from '@plugproof/core';
import { parseImageReference, usage } from '@plugproof/core/internal';
import {
  type Context,
  type Inspected,
  inspectTargets,
  type LockPlace,
  onlyTools,
  type Review,
  requireTools,
  resolveTargets,
  reviewServer,
  type Settings,
} from '@plugproof/engine/internal';
import { compareLocked, type Lock, type LockedServer, lockedAs, lockedReleases } from '@plugproof/policy/internal';
import { type LoadedConfig, loadConfig } from '../settings/config.ts';
import { resolveSettings } from '../settings/settings.ts';
import { changesInBehaviour } from './behaviour.ts';
import { isAccepted, type Subject } from './subject.ts';
import { lockedTarget, nameFor } from './typed.ts';
import type { ApproveOptions, ApproveResult, ServerToApprove } from './types.ts';

export type Reviewed = Pick<
  ApproveResult,
  'name' | 'server' | 'verdict' | 'reports' | 'suggestions' | 'changes' | 'isPreview'
>;

interface Locking {
  readonly lock: Lock;
  readonly place: LockPlace;
  /** Called once the name is known, before anything starts. */
  onName(name: string): Promise<unknown>;
  /** Called before an update is given its grants. False stops there. */
  onPreview(preview: Reviewed): Promise<boolean>;
}

/** No web page or other machine can reach a port inside the sandbox. */
const MADE_HARMLESS = { 'protocol/origin': 'note', 'protocol/bind-address': 'note' } as const;

const NO_DEFINITIONS = { instructions: [], tools: [], prompts: [], resourceTemplates: [] };

/** Gates a server, and on a pass gives its entry for the lock, with what changed. */
export async function gateServer(
  subject: Subject,
  options: ApproveOptions,
  locking: Locking,
  context: Context,
): Promise<Reviewed> {
  const { lock, place } = locking;
  const { server: typed, secrets } = subject;
  const { dryRun = false } = options;
  const settings = await settingsFor(typed, options, context);
  await using resolved = await resolveTargets(settings.targets, { ...context, willInstall: true });
  const [inspected, ...others] = await inspectTargets(resolved, settings.judging, context);
  if (!inspected || others.length > 0) {
    const paths = resolved.targets.map(({ path }) => path).slice(0, 8);
    throw usage(
      `${typed.target} holds ${resolved.targets.length} packages, and approve takes one`,
      `Name one of: ${paths.join(', ')}`,
    );
  }
  const target = lockedTarget(typed, place, context.cwd);
  const release = releaseOf(inspected, target);
  const name = typed.name ?? defaultName(release.name, lock);
  const before = lockedAs(lock, name);
  if (before && before.release.name !== release.name && options.name === undefined && !subject.again)
    throw usage(`the lock has another server called ${name}`, 'Give this one a name with --name.');
  await locking.onName(name);
  const accepted = before && isAccepted(name, before, place, context) ? before : undefined;

  const describe = async ({ locked, ...review }: Review): Promise<Reviewed> => {
    const server = locked && entryOf({ ...review, locked }, { target, release }, typed, before);
    if (server && subject.again) requireSameCode(name, subject.again, server);
    const [report] = review.reports;
    const inGate =
      accepted && server && report ? await changesInBehaviour(name, report, { place, settings }, context) : [];
    return { ...review, name, server, changes: before && server && [...compareLocked(before, server), ...inGate] };
  };
  const beforeGrants = async (review: Review) => {
    const preview = await describe(review);
    // What is served already can do no more by being started once more.
    if (accepted && preview.server && startsAlike(accepted, preview.server)) return true;
    return !dryRun && locking.onPreview(preview);
  };
  const reviewing = {
    earlier: before?.release.name === release.name ? before : undefined,
    inspected,
    resolved,
    settings,
    place,
    secrets,
    keep: !dryRun,
  };
  return await describe(await reviewServer({ ...reviewing, ...((before || dryRun) && { beforeGrants }) }, context));
}

async function settingsFor(typed: ServerToApprove, options: ApproveOptions, context: Context): Promise<Settings> {
  const { target, tools, name: _, ...launch } = typed;
  const { failOn, minTrust, online, timeout } = options;
  const isRemote = target !== undefined && parseTarget(target).kind === 'url';
  if (isRemote && [launch.args, launch.mounts].some((list) => list?.length))
    throw usage('a remote server takes no --arg or --mount');
  if (!isRemote && launch.headers?.length) throw usage('--header is for a remote server');
  // The sandbox lets a name lead to this machine only if its address is allowed, and whoever types localhost means that.
  const allowHosts = launch.allowHosts?.map((host) =>
    isRemote ? host : host.replace(/^localhost(?=:|$)/i, '127.0.0.1'),
  );
  const flags = {
    ...launch,
    allowHosts,
    failOn,
    minTrust,
    online,
    timeout,
    targets: target === undefined ? [] : [target],
  };
  const settings = await resolveSettings(flags, context, withoutGrants(await loadConfig(options, context), isRemote));
  return { ...settings, launch: { ...settings.launch, onlyTools: tools?.join() === 'all' ? undefined : tools } };
}

/** The configuration says how strictly to judge. Only what is typed is granted, or goes into the lock. */
function withoutGrants({ value, ...loaded }: LoadedConfig, isRemote: boolean): LoadedConfig {
  const { failOn, minTrust, timeout, waivers, hosts, permissions, sandbox, policy } = value;
  const rules = { ...(!isRemote && MADE_HARMLESS), ...value.rules };
  const judging = { failOn, minTrust, timeout, rules, waivers, hosts, permissions };
  return { ...loaded, value: { ...judging, sandbox: { limits: sandbox?.limits }, policy: { deny: policy?.deny } } };
}

function entryOf(
  { locked, reports, isPreview }: Review & Required<Pick<Review, 'locked'>>,
  { target, release }: Pick<LockedServer, 'target' | 'release'>,
  { tools }: ServerToApprove,
  before: LockedServer | undefined,
): LockedServer {
  // In a preview of a server that does not start without its grants, its definitions are not known to have changed.
  const { definitions = before?.definitions ?? NO_DEFINITIONS, code, ...started } = locked;
  const allowedTools = tools && tools.join() !== 'all' ? [...new Set(tools)].sort() : ('all' as const);
  const own = [...lockedReleases(code).values()].find((each) => each.name === code?.name);
  const version = release.version ?? own?.version ?? reports.at(-1)?.targets[0]?.servers[0]?.serverInfo?.version;
  if (!isPreview) requireTools(definitions, allowedTools);
  return {
    target,
    release: { name: release.name, version: typeof version === 'string' ? version : undefined },
    ...started,
    allowedTools,
    definitions: onlyTools(definitions, allowedTools),
    code,
  };
}

const startsAlike = (...sides: readonly LockedServer[]): boolean =>
  new Set(
    sides.map(({ code, command, secrets, allowHosts, mounts, sandbox }) =>
      digestOf([code, command, secrets, allowHosts, mounts, sandbox]),
    ),
  ).size === 1;

/** In a lock that someone else wrote, `target` may lead to another package than the one that was shown and accepted. */
function requireSameCode(name: string, accepted: LockedServer, { code, target }: LockedServer): void {
  if (code?.ecosystem === accepted.code?.ecosystem && code?.name === accepted.code?.name) return;
  throw new PlugproofError(
    'refused',
    `the lock runs ${accepted.code?.name} as ${name}, but its target ${target} leads to ${code?.name}`,
    {
      hint: `Type the target and each grant: plugproof approve TARGET --name ${name}`,
    },
  );
}

function releaseOf({ found, target }: Inspected, typed: string): LockedServer['release'] {
  if (found.kind === 'package' || target.origin === 'remote') return { name: target.name, version: target.version };
  const spec = typed.slice(typed.indexOf(':') + 1);
  return {
    name: (typed.startsWith('oci:') && parseImageReference(spec)?.path) || spec.replace(/(?<=.)[@=<>~[].*$/, ''),
  };
}

/** The name that the lock has for this release, if it has one. */
function defaultName(release: string, { servers }: Lock): string {
  const names = Object.keys(servers).filter((name) => servers[name]?.release.name === release);
  if (names.length > 1) throw usage(`the lock has ${release} as ${names.join(' and ')}`, 'Say which with --name.');
  return names[0] ?? nameFor(release);
}
