import { parseTarget } from '@plugproof/artifact/internal';
import { parseImageReference, usage } from '@plugproof/core/internal';
import {
  type Context,
  type Inspected,
  inspectTargets,
  type LockPlace,
  onlyTools,
  resolveTargets,
  reviewServer,
} from '@plugproof/engine/internal';
import { type Lock, type LockedServer, lockedReleases } from '@plugproof/policy/internal';
import { type LoadedConfig, loadConfig } from '../settings/config.ts';
import { resolveSettings } from '../settings/settings.ts';
import type { ApproveOptions, Wanted } from './types.ts';
import { lockedTarget, nameFor } from './wanted.ts';

interface Locking {
  readonly lock: Lock;
  readonly place: LockPlace;
  /** Called once the name is known, before anything starts. */
  onName(name: string): Promise<unknown>;
}

/** Gates what is wanted, and on a pass gives its entry for the lock. */
export async function gateWanted(
  wanted: Wanted,
  options: ApproveOptions,
  { lock, place, onName }: Locking,
  context: Context,
) {
  const { target, tools, name: _, ...launch } = wanted;
  const { failOn, minTrust, online, timeout } = options;
  const isRemote = target !== undefined && parseTarget(target).kind === 'url';
  if (isRemote && [launch.args, launch.mounts].some((list) => list?.length))
    throw usage('a remote server takes no --arg or --mount');
  if (!isRemote && launch.headers?.length) throw usage('--header is for a remote server');
  const flags = { ...launch, failOn, minTrust, online, timeout, targets: target === undefined ? [] : [target] };
  const settings = await resolveSettings(flags, context, withoutGrants(await loadConfig(options, context)));
  await using resolved = await resolveTargets(settings.targets, { ...context, willInstall: true });
  const [inspected, ...others] = await inspectTargets(resolved, settings.judging, context);
  if (!inspected || others.length > 0) {
    const paths = resolved.targets.map(({ path }) => path).slice(0, 8);
    throw usage(
      `${target} holds ${resolved.targets.length} packages, and approve takes one`,
      `Name one of: ${paths.join(', ')}`,
    );
  }
  const typed = lockedTarget(wanted, place, context.cwd);
  const release = releaseOf(inspected, typed);
  const name = wanted.name ?? defaultName(release.name, lock);
  const had = Object.hasOwn(lock.servers, name) ? lock.servers[name]?.release.name : undefined;
  if (had !== undefined && had !== release.name && options.name === undefined && options.target !== name)
    throw usage(`the lock has another server called ${name}`, 'Give this one a name with --name.');
  await onName(name);

  const { locked, ...review } = await reviewServer(
    { inspected, resolved, settings, place, keep: !options.dryRun },
    context,
  );
  if (!locked) return { ...review, name, settings, server: undefined };
  const { definitions, code, ...started } = locked;
  const allowedTools = tools && tools.join() !== 'all' ? [...new Set(tools)].sort() : ('all' as const);
  const own = [...lockedReleases(code).values()].find((each) => each.name === code?.name);
  const version = release.version ?? own?.version ?? review.reports.at(-1)?.targets[0]?.servers[0]?.serverInfo?.version;
  const server: LockedServer = {
    target: typed,
    release: { name: release.name, version: typeof version === 'string' ? version : undefined },
    ...started,
    allowedTools,
    definitions: onlyTools(definitions, allowedTools),
    code,
  };
  return { ...review, name, settings, server };
}

/** The configuration says how strictly to judge. Only what is typed is granted, or goes into the lock. */
function withoutGrants({ value, ...loaded }: LoadedConfig): LoadedConfig {
  const { failOn, minTrust, timeout, rules, waivers, hosts, permissions, sandbox, policy } = value;
  const judging = { failOn, minTrust, timeout, rules, waivers, hosts, permissions };
  return { ...loaded, value: { ...judging, sandbox: { limits: sandbox?.limits }, policy: { deny: policy?.deny } } };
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
