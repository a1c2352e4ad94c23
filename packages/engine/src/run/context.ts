import { availableParallelism } from 'node:os';
import type { WorkloadPlan } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';
import { Installer, type InstallSettings } from '../install/installer.ts';
import type { Resolved } from '../resolve/resolve.ts';
import type { LaunchSettings } from '../settings.ts';
import { type Routing, Traffic } from '../stand-in/traffic.ts';
import type { Build } from '../workloads/install-script/types.ts';
import { checkSharedPaths } from './shared-paths.ts';

/** What the stages after planning share. Disposing of it removes all that was installed. */
export interface RunContext extends Context, AsyncDisposable {
  readonly launch: LaunchSettings;
  readonly installer: Installer;
  /** The install scripts that were run, by install. */
  readonly builds: Map<string, Promise<Build>>;
  /** All that must not reach a report or a log. */
  readonly secrets: readonly string[];
  readonly traffic: Traffic;
}

/** A server mostly waits while it starts, so even one core keeps two busy. */
export const CONCURRENCY = Math.max(2, Math.min(8, availableParallelism()));

export function openRunContext(
  plan: Pick<WorkloadPlan, 'workloads'>,
  { targets }: Pick<Resolved, 'targets'>,
  settings: InstallSettings,
  context: Context,
  routings: readonly Routing[] = [],
): RunContext {
  const { launch } = settings;
  // Without a sandbox of ours nothing is mounted.
  if (!['none', 'custom'].includes(launch.sandbox.backend.value)) checkSharedPaths(launch.sharedPaths, context);
  const granted = secretValues(
    plan.workloads.flatMap(({ secrets }) => secrets),
    { ...context, launch },
  );
  const secrets = [...Object.values(granted), ...launch.literalSecrets];
  context.audit.conceal?.(secrets);
  const traffic = new Traffic(launch, routings, secrets, context);
  const installer = new Installer(targets, settings, context);
  return {
    ...context,
    launch,
    installer,
    builds: new Map(),
    secrets,
    traffic,
    [Symbol.asyncDispose]: () => installer[Symbol.asyncDispose](),
  };
}

/** The values of the secrets with these names. */
export function secretValues(
  names: readonly string[],
  { launch, env }: Pick<RunContext, 'launch' | 'env'>,
): Record<string, string> {
  const entries = names.map((name) => [name, launch.headerSecrets[name] ?? env[name]] as const);
  return Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
}
