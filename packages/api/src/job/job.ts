import { relative, resolve } from 'node:path';
import type { Source } from '@plugproof/artifact';
import { compareText, globMatcher, type NotChecked, PlugproofError } from '@plugproof/core';
import { createSieve, type Sieve } from '@plugproof/policy';
import { type LoadedConfig, loadConfig } from '../config.ts';
import type { Context } from '../context.ts';
import { pathWithin } from '../evidence/paths.ts';
import { type FoundTarget, loadTargets } from '../load.ts';
import { type CheckOptions, type LaunchOptions, validateOptions } from '../options.ts';
import { commandTarget, configuredTarget, type DirectTarget, remoteTarget } from './direct-targets.ts';
import { WORTHWHILE_FILES } from './screen-ahead.ts';

export type JobTarget = FoundTarget | DirectTarget;

/** One command's input, resolved: the configuration, and the targets that are left after ignoring and sharding. */
export interface Job<Options = CheckOptions & LaunchOptions> {
  readonly options: Options;
  readonly context: Context;
  readonly config: LoadedConfig;
  readonly sources: readonly Source[];
  readonly targets: readonly JobTarget[];
  readonly ignored: readonly NotChecked[];
  readonly sieve: Sieve;
  /** Absolute paths of the files that this run writes. */
  readonly written: readonly string[];
}

export const isUrl = (argument: string): boolean => /^https?:\/\//i.test(argument);

export async function withJob<Options extends CheckOptions & LaunchOptions, T>(
  options: Options,
  context: Context,
  work: (job: Job<Options>) => Promise<T>,
): Promise<T> {
  validateOptions(options);
  const config = await loadConfig(options, context);
  const baseline = options.baseline === undefined ? undefined : await readBaseline(options.baseline, context);
  const sieve = createSieve({ ...config.value, baseline, today: context.now().toISOString().slice(0, 10) });
  const { args, direct, lenient } = await chooseTargets(options, config, context);
  const hosts = options.hosts ?? config.value.hosts;
  const written = [...(options.written ?? []), context.audit.file].flatMap((file) =>
    file ? [resolve(context.cwd, file)] : [],
  );
  const installed = options.installed ? await (await import('../installed.ts')).installedTargets(context) : [];
  const { bin, prepareScreening } = options;
  const onFile = prepareScreening && ((count: number) => void (count === WORTHWHILE_FILES && prepareScreening()));
  const loaded = await loadTargets(args, { hosts, bin, lenient, written, installed, onFile }, context);
  try {
    const isIgnored = globMatcher(config.value.ignore ?? []);
    const leftOut = (target: FoundTarget) => target.candidate.dir !== '' && isIgnored(target.path);
    const found = loaded.targets.filter((target) => !leftOut(target));
    const ignored = loaded.targets
      .filter(leftOut)
      .map(({ path }) => ({ what: path, reason: 'the configuration ignores it' }));
    const all = [...found, ...direct.map((make) => make(hosts ?? []))].sort((a, b) => compareText(a.path, b.path));
    if (all.length === 0) {
      throw new PlugproofError(
        'no-target',
        ignored.length > 0
          ? `${config.file} ignores every package that was found`
          : ['no installed plugin or server was found', ...loaded.passedOver.map(({ reason }) => reason)].join('\n'),
      );
    }
    const { shard } = options;
    const targets = shard ? all.filter((_, index) => index % shard.count === shard.index - 1) : all;
    return await work({
      options,
      context,
      config,
      sources: loaded.sources,
      targets,
      ignored: [...ignored, ...loaded.passedOver],
      sieve,
      written,
    });
  } finally {
    await loaded.close();
  }
}

async function chooseTargets(options: LaunchOptions, config: LoadedConfig, context: Context) {
  const { targets = [], command, installed } = options;
  const typed = targets.length > 0 || command !== undefined || installed === true || options.servers !== undefined;
  const namesConfig = (argument: string) =>
    config.file !== undefined && resolve(context.cwd, argument) === resolve(context.cwd, config.file);
  const servers = options.servers ?? (!typed || targets.some(namesConfig) ? config.value.servers : undefined) ?? {};
  const direct = [
    ...targets.filter(isUrl).map((url) => remoteTarget(url)),
    ...(command ? [commandTarget(command)] : []),
    ...(Object.keys(servers).length > 0 ? [configuredTarget(servers, options.servers ? undefined : config)] : []),
  ];
  const args = typed
    ? targets.filter((argument) => !isUrl(argument) && !namesConfig(argument))
    : configuredArguments(config, context);
  return { args, direct, lenient: !typed && !config.value.targets && direct.length > 0 };
}

/** A file may point at its own project, but not make plugproof fetch, contact or read anything else. */
function configuredArguments({ value, folder, file, explicit }: LoadedConfig, { cwd }: Context): string[] {
  return (value.targets ?? []).length === 0
    ? ['.']
    : (value.targets ?? []).map((argument) => {
        if (argument.startsWith('npm:') && explicit) return argument;
        const outside = pathWithin(folder, resolve(folder, argument)) === undefined;
        if (isUrl(argument) || argument.startsWith('npm:') || (!explicit && outside)) {
          throw new PlugproofError('config', `${file}: the target "${argument}" is outside this project`, {
            hint: 'Type it as an argument, or list it under "servers".',
          });
        }
        return relative(cwd, resolve(folder, argument)) || '.';
      });
}

async function readBaseline(file: string, context: Context) {
  const { findings, waived } = await (await import('../saved-report.ts')).readReport(file, context);
  return [...findings, ...waived.filter(({ waiver }) => waiver.by === 'baseline')];
}
