import { type Context, type JudgingSettings, readReport, type Settings } from '@plugproof/engine/internal';
import { waiverSet } from '@plugproof/policy/internal';
import { type LoadedConfig, loadConfig } from './config.ts';
import { launchSettings } from './launch.ts';
import { type AnyOptions, validateOptions } from './options.ts';
import { targetSettings } from './targets.ts';

/** Merges the options and the configuration, once. Nothing after this reads either. */
export async function resolveSettings(options: AnyOptions, context: Context, loaded?: LoadedConfig): Promise<Settings> {
  validateOptions(options);
  const config = loaded ?? (await loadConfig(options, context));
  return {
    judging: await judgingSettings(options, config, context),
    targets: targetSettings(options, config, context),
    launch: launchSettings(options, config, context),
  };
}

/** The same settings for one other target, so that two releases are started alike. */
export const withTarget = (settings: Settings, argument: string): Settings => ({
  ...settings,
  targets: {
    ...settings.targets,
    arguments: [argument],
    lenient: false,
    command: undefined,
    servers: undefined,
    installed: false,
    shard: undefined,
  },
});

/** For `--against`. The digest of `--approve` and the ref of `--since` speak of the newer release alone. */
export function forOlderRelease(settings: Settings, argument: string): Settings {
  const { judging, launch, targets } = withTarget(settings, argument);
  return {
    targets: { ...targets, asVersion: undefined },
    judging: { ...judging, since: undefined },
    launch: { ...launch, approve: [] },
  };
}

async function judgingSettings(
  options: AnyOptions,
  { value, source }: LoadedConfig,
  context: Context,
): Promise<JudgingSettings> {
  const { only, since, online, startScreening, targets = [], command, installed, hosts } = options;
  const baseline = options.baseline === undefined ? undefined : await readBaseline(options.baseline, context);
  return {
    only,
    failOn: options.failOn ?? value.failOn ?? 'error',
    minTrust: options.minTrust ?? value.minTrust,
    since,
    online,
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
