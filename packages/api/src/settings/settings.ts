import type { Finding } from '@plugproof/core';
import { type Context, type JudgingSettings, readReport, type Settings } from '@plugproof/engine/internal';
import { waiverSet } from '@plugproof/policy/internal';
import { type LoadedConfig, loadConfig } from './config.ts';
import { launchSettings } from './launch.ts';
import { type AnyOptions, validateOptions } from './options.ts';
import { contactOf, targetSettings } from './targets.ts';

/** Merges the options and the configuration, once. Nothing after this reads either. */
export async function resolveSettings(options: AnyOptions, context: Context, loaded?: LoadedConfig): Promise<Settings> {
  validateOptions(options);
  const config = loaded ?? (await loadConfig(options, context));
  const baseline = options.baseline === undefined ? undefined : await readBaseline(options.baseline, context);
  const merge = (flags: AnyOptions, file: LoadedConfig): Settings => ({
    judging: judgingSettings(flags, file, baseline, context),
    targets: targetSettings(flags, file, context),
    launch: launchSettings(flags, file, context),
  });
  if (!config.value.packages) return merge(options, config);
  return (await import('./per-package.ts')).withPackages(merge, options, config, context);
}

/** The same settings for one other target, so that two releases are started alike. */
export const withTarget = (settings: Settings, argument: string): Settings => ({
  ...settings,
  gateOf: undefined,
  launch: {
    ...settings.launch,
    // A published release matches no glob of `packages`, and is started as the folder that it is compared with.
    ofTarget: (path) => settings.launch.ofTarget?.(path) ?? forOnlyPackage(settings, argument),
  },
  targets: {
    ...settings.targets,
    arguments: [argument],
    lenient: false,
    command: undefined,
    servers: undefined,
    installed: false,
    shard: undefined,
    unmatchedGlobs: undefined,
  },
});

const forOnlyPackage = (
  {
    targets: {
      arguments: [own],
    },
    launch,
  }: Settings,
  argument: string,
) => (own === undefined || own === argument ? undefined : launch.ofTarget?.(own));

function judgingSettings(
  options: AnyOptions,
  { value, source }: LoadedConfig,
  baseline: readonly Finding[] | undefined,
  context: Context,
): JudgingSettings {
  const { only, since, online, startScreening, targets = [], command, installed, hosts, failOn } = options;
  return {
    only,
    failOn: (failOn === 'change' ? undefined : failOn) ?? value.failOn ?? 'error',
    failOnChange: failOn === 'change' || undefined,
    minTrust: options.minTrust ?? value.minTrust,
    since,
    online,
    locked: options.locked,
    contact: contactOf(options),
    waivers: waiverSet({ ...value, baseline, today: context.now().toISOString().slice(0, 10) }),
    config: source,
    wholeProject: targets.every((target) => target === '.') && !command && !installed && !hosts,
    startScreening,
  };
}

async function readBaseline(file: string, context: Context) {
  const { findings, waived } = await readReport(file, context);
  return [...findings, ...waived.filter(({ waiver }) => waiver.by === 'baseline')];
}
