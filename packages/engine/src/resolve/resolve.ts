import type { Source } from '@plugproof/artifact';
import { parseTarget } from '@plugproof/artifact/internal';
import { compareText, globMatcher, type NotChecked, PlugproofError } from '@plugproof/core';
import type { Context } from '../context.ts';
import { WORTHWHILE_FILES } from '../inspect/screening.ts';
import type { TargetSettings } from '../settings.ts';
import { type DirectTarget, directTargets } from './direct-targets.ts';
import { type LoadedTargets, type LoadOptions, loadTargets, type PackageTarget } from './load.ts';
import { unlistedGaps } from './unlisted.ts';
import { unscannedGaps } from './unscanned.ts';

export type ResolvedTarget = PackageTarget | DirectTarget;

/** The targets that are left after ignoring and sharding. Disposing of it removes what was unpacked or fetched. */
export interface Resolved extends AsyncDisposable {
  readonly sources: readonly Source[];
  readonly targets: readonly ResolvedTarget[];
  /** What was found and left out. */
  readonly skipped: readonly NotChecked[];
}

/** Opens each argument, and finds the packages and servers that it names. */
export async function resolveTargets(
  settings: TargetSettings & Pick<LoadOptions, 'preview'>,
  context: Context,
): Promise<Resolved> {
  const { asVersion, ...unstamped } = settings;
  if (asVersion === undefined) return resolveAsWritten(settings, context);
  // Each shard must stamp the same packages.
  await using written = await resolveAsWritten({ ...unstamped, shard: undefined }, context);
  const packages = written.targets.filter((target) => target.kind === 'package');
  const { preview, mark } = await (await import('./stamp.ts')).planStamps(packages, asVersion, settings);
  const resolved = await resolveAsWritten({ ...unstamped, preview }, context);
  return { ...resolved, targets: resolved.targets.map((one) => (one.kind === 'package' ? mark(one) : one)) };
}

async function resolveAsWritten(
  settings: TargetSettings & Pick<LoadOptions, 'preview'>,
  context: Context,
): Promise<Resolved> {
  const { prepareScreening } = settings;
  const direct = directTargets(settings, context);
  const loaded = await loadTargets(
    settings.arguments.filter((argument) => parseTarget(argument).kind !== 'url'),
    {
      ...settings,
      // Choosing among installed versions brings semver.
      installed: settings.installed ? await (await import('./installed.ts')).installedTargets(context) : [],
      onFile: prepareScreening && ((count) => void (count === WORTHWHILE_FILES && prepareScreening())),
    },
    context,
  );
  try {
    return { ...select(loaded, direct, settings), sources: loaded.sources, [Symbol.asyncDispose]: loaded.close };
  } catch (error) {
    await loaded.close();
    throw error;
  }
}

/** The packages of one source follow each other. */
const markFirsts = (targets: readonly PackageTarget[]): PackageTarget[] =>
  targets.map((target, index) => ({ ...target, carriesSetUp: target.source !== targets[index - 1]?.source }));

function select(loaded: LoadedTargets, direct: readonly DirectTarget[], settings: TargetSettings) {
  const { ignore, shard, written } = settings;
  const matches = globMatcher(ignore?.globs ?? []);
  const isIgnored = ({ candidate, path }: PackageTarget) => candidate.dir !== '' && matches(path);
  const ignored = loaded.targets
    .filter(isIgnored)
    .map(({ path }): NotChecked => ({ code: 'ignored', what: path, reason: 'the configuration ignores it' }));
  const all = [...markFirsts(loaded.targets.filter((target) => !isIgnored(target))), ...direct];
  if (all.length === 0) {
    const nothingInstalled = ['no installed plugin or server was found', ...loaded.skipped.map(({ reason }) => reason)];
    const message =
      ignored.length > 0 ? `${ignore?.file} ignores every package that was found` : nothingInstalled.join('\n');
    throw new PlugproofError('no-target', message);
  }
  const targets = all
    .sort((a, b) => compareText(a.path, b.path))
    .filter((_, index) => !shard || index % shard.count === shard.index - 1);
  const unscanned = loaded.sources.flatMap((source) => unscannedGaps(source, loaded.targets, written));
  const unmatched = settings.unmatchedGlobs?.(loaded.targets.map(({ path }) => path)) ?? [];
  return {
    targets,
    skipped: [...ignored, ...unmatched, ...unlistedGaps(loaded.targets), ...loaded.skipped, ...unscanned],
  };
}
