import { openSource, type Source } from '@plugproof/artifact';
import { labelOf, originOf, parseTarget } from '@plugproof/artifact/internal';
import { type NotChecked, PlugproofError } from '@plugproof/core';
import { type Candidate, findCandidates } from '@plugproof/manifest-schema';
import type { Context } from '../context.ts';
import type { Contact } from '../settings.ts';
import { type PackageTarget, packageTarget, type ReadOptions, withBundleRoots } from './package-target.ts';
import { withoutWritten } from './written.ts';

export type { PackageTarget };

export interface LoadOptions extends ReadOptions {
  /** With it, the plugins that a marketplace lists in other repositories are fetched too. */
  readonly contact?: Contact;
  /** Absolute paths of the files that this run writes. */
  readonly written?: readonly string[];
  /** Further paths, which a host has installed. One that holds nothing or cannot be opened is `skipped`. */
  readonly installed?: readonly string[];
  /** Told how many files of a folder have been listed so far. */
  readonly onFile?: (count: number) => void;
  /** A folder of the source that is a target even if no manifest lists it. */
  readonly named?: string;
  /** Opens an argument in place of `openSource`. */
  readonly open?: (argument: string) => Promise<Source>;
  /** Shows a source as it would be after changes that have not been written. */
  readonly preview?: (source: Source) => Source;
}

export interface LoadedTargets {
  readonly sources: readonly Source[];
  readonly targets: readonly PackageTarget[];
  readonly skipped: readonly NotChecked[];
  close(): Promise<void>;
}

/** Opens each TARGET argument and finds the packages in it. An argument with none is an error unless `lenient`. */
export async function loadTargets(
  args: readonly string[],
  options: LoadOptions & { readonly lenient?: boolean },
  context: Pick<Context, 'cwd' | 'env'> & Partial<Context>,
): Promise<LoadedTargets> {
  const sources: Source[] = [];
  const close = async () => void (await Promise.all(sources.map((source) => source.close())));
  try {
    const targets = new Map<string, PackageTarget>();
    const add = async (argument: string, installed: boolean) => {
      const opened = await (options.open?.(argument) ??
        openSource(argument, context, { installed, onFile: options.onFile }));
      const source = withBundleRoots(
        withoutWritten(options.preview?.(opened) ?? opened, options.written ?? []),
        options,
      );
      sources.push(source);
      const found = findIn(source, options);
      // A host's settings file need not hold a server.
      if (found.length === 0 && (installed ? source.kind === 'folder' : !options.lenient)) throw nothingIn(source);
      for (const target of found) if (!targets.has(target.path)) targets.set(target.path, target);
    };
    for (const argument of args) {
      if (parseTarget(argument).kind !== 'path')
        context.progress?.({ type: 'step', message: `fetching ${labelOf(argument)}` });
      await add(argument, false);
    }
    const skipped: NotChecked[] = [];
    for (const path of options.installed ?? []) await add(path, true).catch((error) => skipped.push(gapOf(error)));
    const { contact } = options;
    if (contact && (contact.online || contact.hosts.length > 0)) {
      const { followListings } = await import('./follow.ts');
      const followed = await followListings([...targets.values()], { ...options, contact }, context, sources);
      return { sources, targets: followed.targets, skipped: [...skipped, ...followed.skipped], close };
    }
    return { sources, targets: [...targets.values()], skipped, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function findIn(source: Source, options: LoadOptions): PackageTarget[] {
  const { hosts: onlyHosts, named } = options;
  const origin = originOf(source);
  // A bundle or an image is one package, whatever else it holds.
  const candidates: Candidate[] =
    source.kind === 'mcpb' || source.image
      ? [{ dir: '', formats: [source.image ? 'oci' : 'mcpb'], listings: [] }]
      : findCandidates(source.tree, { origin, file: source.file, onlyHosts, named });
  return candidates.map((candidate) => packageTarget(source, candidate, candidates.length, options));
}

function gapOf(error: unknown): NotChecked {
  if (!(error instanceof PlugproofError) || error.code === 'aborted') throw error;
  const required = error.code !== 'no-target';
  return { code: 'unreadable-target', what: 'an installed item', reason: error.message, required };
}

const nothingIn = (source: Source) =>
  new PlugproofError('no-target', `${source.label}: no plugin, skill, marketplace or MCP server package found`, {
    hint: hintFor(source),
  });

function hintFor({ label, ecosystem, tree }: Source): string {
  const manifest =
    /(?:^|\/)(?:\.\w+-plugin(?:\/[^/]+)?|\.agents\/plugins\/[^/]+|SKILL\.md|pyproject\.toml|(?:package|plugin|gemini-extension)\.json)$/.exec(
      label,
    );
  if (manifest && !ecosystem) return `Name the folder of the package instead: ${label.slice(0, manifest.index) || '.'}`;
  if (label.endsWith('.tar') || tree.entry('oci-layout')) return `For a container image, write oci:./${label}`;
  if (tree.list('commands') ?? tree.list('agents'))
    return 'For a Claude Code plugin that has no manifest, add --host claude-code.';
  return 'To gate a server that has no manifest, give its command: plugproof gate -- node server.js';
}
