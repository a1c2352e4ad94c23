// Finds the release that each target is compared with. All are opened before anything starts, so a wrong name costs no run.
import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { exportCommit, openFolder, parseTarget } from '@plugproof/artifact/internal';
import { mapBounded, type NotChecked, PlugproofError, type Report } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { readVersions } from '@plugproof/metadata-sync';
import { readIfSaved } from '../conclude/saved-report.ts';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspect.ts';
import { pathWithin } from '../paths.ts';
import { type Resolved, resolveTargets } from '../resolve/resolve.ts';
import { CONCURRENCY } from '../run/context.ts';
import type { Settings, TargetSettings } from '../settings.ts';
import { counterpartOf, firstRelease, notCompared } from './pair.ts';
import { isPrerelease, publishedName, whyUnpublished } from './published.ts';

const PUBLISHED = 'published';

/** Targets of this run, and the name of the release that they are compared with. */
export interface Comparison {
  readonly against: string;
  readonly newer: readonly Inspected[];
}

/** A release that has yet to be gated. */
export interface OpenRelease extends Comparison {
  readonly resolved: Resolved;
  readonly targets: TargetSettings;
  /** Where a command that was typed after `--` is run. */
  readonly cwd: string;
  /** It is an earlier commit of the same folder. */
  readonly isCommit?: boolean;
}

export type OlderRelease = OpenRelease | (Comparison & { readonly saved: Report }) | { readonly gaps: NotChecked[] };

export interface OlderReleases extends AsyncDisposable {
  readonly releases: readonly OlderRelease[];
}

type CleanUps = (() => unknown)[];

/** `typed` is the value of `--against`. */
export async function openOlderReleases(
  typed: string | undefined,
  inspected: readonly Inspected[],
  settings: Settings,
  context: Context,
): Promise<OlderReleases> {
  const cleanUps: CleanUps = [];
  const close = async () => {
    for (const cleanUp of cleanUps.toReversed()) await cleanUp();
  };
  // Every one is waited for, so that none is left open behind an error.
  const results = await mapBounded(comparisons(typed, inspected, settings), CONCURRENCY, (each) =>
    open(each, settings.targets, context, cleanUps).catch((error: unknown) => ({ error })),
  );
  const releases: OlderRelease[] = [];
  for (const result of results) {
    if ('error' in result) {
      await close();
      throw result.error;
    }
    releases.push(...result);
  }
  return { releases, [Symbol.asyncDispose]: close };
}

/** The flag wins over the configuration, but `published` means each package's own last release, which that may name. */
function comparisons(typed: string | undefined, inspected: readonly Inspected[], { gateOf }: Settings): Comparison[] {
  if (typed !== undefined && typed !== PUBLISHED) return [{ against: typed, newer: inspected }];
  const groups = new Map<unknown, { against: string; newer: Inspected[] }>();
  for (const each of inspected) {
    const against = (each.found.kind === 'package' ? gateOf?.(each.found.path).against : undefined) ?? typed;
    if (!against) continue;
    const key = against === PUBLISHED ? each : against;
    groups.get(key)?.newer.push(each) ?? groups.set(key, { against, newer: [each] });
  }
  return [...groups.values()];
}

async function open(
  comparison: Comparison,
  own: TargetSettings,
  context: Context,
  cleanUps: CleanUps,
): Promise<OlderRelease[]> {
  const { against, newer } = comparison;
  const openWith = async (changes: Partial<TargetSettings>, cwd = context.cwd): Promise<OpenRelease> => {
    const targets = { ...forOtherRelease(own, newer), ...changes };
    const resolved = await resolveTargets(targets, { ...context, cwd, willInstall: true });
    cleanUps.push(() => resolved[Symbol.asyncDispose]());
    return { ...comparison, resolved, targets, cwd };
  };
  if (against === PUBLISHED) return Promise.all(newer.map((each) => openPublished(each, openWith, context)));
  const saved = await readIfSaved(against, context);
  if (saved) return [{ ...comparison, saved }];
  if (parseTarget(against).kind !== 'path' || existsSync(resolve(context.cwd, against)))
    return [await openWith({ arguments: [against] })];
  const releases: OlderRelease[] = [];
  for (const group of byFolder(newer))
    releases.push(await openCommit({ against, newer: group }, own, openWith, context, cleanUps));
  return releases;
}

type OpenWith = (changes: Partial<TargetSettings>, cwd?: string) => Promise<OpenRelease>;

/** What chooses the newer release's targets, or speaks of its version, does not hold for another release. */
const forOtherRelease = (own: TargetSettings, newer: readonly Inspected[]): TargetSettings => ({
  ...own,
  lenient: false,
  command: undefined,
  servers: undefined,
  installed: false,
  shard: undefined,
  asVersion: undefined,
  unmatchedGlobs: undefined,
  ofTarget: (path) => {
    const counterpart = counterpartOf(path, newer);
    return counterpart && own.ofTarget?.(counterpart.found.path);
  },
});

async function openPublished(newer: Inspected, openWith: OpenWith, context: Context): Promise<OlderRelease> {
  const name = publishedName(newer);
  if (!name) {
    const reason = 'it is in no registry; to compare it, give a git ref as its "against" under "packages"';
    return { gaps: [notCompared(newer, reason)] };
  }
  // Lenient, so that the only `no-target` is the registry's answer.
  const fetched = async (against: string) => ({
    ...(await openWith({ arguments: [against], lenient: true, ignore: undefined })),
    against,
  });
  try {
    // A pre-release is never a registry's latest, so whether its version is taken must be asked apart.
    const version = readVersions(newer.target).source?.version ?? '';
    const same = isPrerelease(version) ? await fetched(`${name}@${version}`).catch(() => undefined) : undefined;
    // For a bare name, npm takes the last release whose `engines` fit this machine, which may be long past.
    return same ?? (await fetched(`${name}@latest`));
  } catch (error) {
    if (!(error instanceof PlugproofError) || (error.code !== 'no-target' && error.code !== 'unavailable')) throw error;
    return { gaps: [await whyUnpublished(newer, name, error, context)] };
  }
}

const folderOf = ({ found }: Inspected) => (found.kind === 'package' ? found.source : found);

const byFolder = (all: readonly Inspected[]): Inspected[][] =>
  [...new Set(all.map(folderOf))].map((folder) => all.filter((each) => folderOf(each) === folder));

async function openCommit(
  { against: ref, newer }: Comparison,
  own: TargetSettings,
  openWith: OpenWith,
  context: Context,
  cleanUps: CleanUps,
): Promise<OlderRelease> {
  const source = newer.flatMap(({ found }) => (found.kind === 'package' ? found.source : []))[0];
  const folder = source?.kind === 'folder' || source?.kind === 'file' ? source.root : context.cwd;
  const checkout = await exportCommit(folder, ref, context);
  if (!checkout) {
    throw new PlugproofError('no-target', `${ref}: no such file or folder, and no such git ref`, {
      hint: `A shallow clone has no older commits: run git fetch --tags --unshallow. For a package of the npm registry, write npm:${ref}`,
    });
  }
  cleanUps.push(checkout.remove);
  const hasCommand = newer.some(({ found, command }) => command || (found.kind === 'direct' && found.path === 'main'));
  if (!source && !hasCommand)
    return { gaps: newer.map((each) => notCompared(each, 'it is not a package or a command, so no commit has it')) };
  const cwd = hasCommand ? join(checkout.folder, relative(folder, context.cwd)) : context.cwd;
  if (hasCommand && pathWithin(checkout.root, cwd) === undefined)
    throw usage(`--against ${ref} runs the command in that commit's files, so run plugproof inside the repository`);
  const label = `${ref}:${folder === context.cwd || source?.kind !== 'folder' ? '.' : source.label}`;
  const absent = { gaps: newer.map((each) => firstRelease(each, `${ref} does not have it`)) };
  if (!existsSync(checkout.folder) || !existsSync(cwd)) return absent;
  const changes = {
    arguments: source ? [label] : [],
    open: async () => openFolder(checkout.folder, label),
    command: hasCommand ? own.command : undefined,
    lenient: true,
    ignore: undefined,
  };
  return { ...(await openWith(changes, cwd)), newer, isCommit: true };
}
