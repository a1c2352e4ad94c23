import { basename, join, posix } from 'node:path';
import { openSource, type Source } from '@plugproof/artifact';
import { originOf, parseTarget } from '@plugproof/artifact/internal';
import { type HostId, type NotChecked, PlugproofError } from '@plugproof/core';
import { type Candidate, findCandidates, readTarget, type Target } from '@plugproof/manifest-schema';
import type { Context } from '../context.ts';
import { withoutWritten } from './written.ts';

export interface LoadOptions {
  readonly hosts?: readonly HostId[];
  readonly bin?: string;
  /** Absolute paths of the files that this run writes. */
  readonly written?: readonly string[];
  /** Further paths, which a host has installed. One that holds nothing or cannot be opened is `skipped`. */
  readonly installed?: readonly string[];
  /** Told how many files of a folder have been listed so far. */
  readonly onFile?: (count: number) => void;
  /** A folder of the source that is a target even if no manifest lists it. */
  readonly named?: string;
  /** Shows a source as it would be after changes that have not been written. */
  readonly preview?: (source: Source) => Source;
}

/** A package that was found. It is read when its turn comes, so a large repository is never in memory whole. */
export interface PackageTarget {
  readonly kind: 'package';
  readonly source: Source;
  readonly candidate: Candidate;
  /** Its `path` in a report. */
  readonly path: string;
  /** What its files are relative to in a report. */
  readonly folder: string;
  /** How many packages its source holds. */
  readonly siblings: number;
  /** The agent files at the root of its source are reported with it. That holds for one package of a source. */
  readonly carriesSetUp?: boolean;
  read(): Promise<Target>;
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
      const opened = await openSource(argument, context, { installed, onFile: options.onFile });
      const source = withoutWritten(options.preview?.(opened) ?? opened, options.written ?? []);
      sources.push(source);
      const found = findIn(source, options);
      // A host's settings file need not hold a server.
      if (found.length === 0 && (installed ? source.kind === 'folder' : !options.lenient)) throw nothingIn(source);
      for (const target of found) if (!targets.has(target.path)) targets.set(target.path, target);
    };
    for (const argument of args) {
      if (parseTarget(argument).kind === 'package')
        context.progress?.({ type: 'step', message: `fetching ${argument}` });
      await add(argument, false);
    }
    const skipped: NotChecked[] = [];
    for (const path of options.installed ?? []) await add(path, true).catch((error) => skipped.push(gapOf(error)));
    return { sources, targets: [...targets.values()], skipped, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function findIn(source: Source, { hosts: onlyHosts, bin, named }: LoadOptions): PackageTarget[] {
  const origin = originOf(source);
  // A bundle is one package, whatever else it holds.
  const candidates: Candidate[] =
    source.kind === 'mcpb'
      ? [{ dir: '', formats: ['mcpb'], listings: [] }]
      : findCandidates(source.tree, { origin, file: source.file, onlyHosts, named });
  return candidates.map((candidate) => {
    const base = source.kind === 'file' ? posix.dirname(source.label) : source.label;
    const folder = candidate.dir === '' ? base : posix.join(base, candidate.dir);
    return {
      kind: 'package',
      source,
      candidate,
      folder,
      path: candidate.file ? posix.join(folder, candidate.file) : folder,
      siblings: candidates.length,
      read: async () =>
        readTarget({
          ...candidate,
          tree: source.tree,
          files: source.tree.below(candidate.dir),
          ...(candidate.formats.includes('npm') && (await packedFiles(source, candidate.dir))),
          bundled:
            origin === 'folder' && candidate.formats.includes('mcpb') ? source.bundled(candidate.dir) : undefined,
          folderName: basename(join(source.root, candidate.dir)),
          shownAs: folder,
          archiveFlaw: source.flaw,
          origin,
          onlyHosts,
          bin,
        }),
    };
  });
}

async function packedFiles(source: Source, dir: string): Promise<Pick<Target, 'packed' | 'packedByNpm12'>> {
  const packed = await source.packed(dir);
  return { packed, packedByNpm12: await source.packedByNpm12?.(dir, packed) };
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
  if (tree.list('commands') ?? tree.list('agents'))
    return 'For a Claude Code plugin that has no manifest, add --host claude-code.';
  return 'To gate a server that has no manifest, give its command: plugproof gate -- node server.js';
}
