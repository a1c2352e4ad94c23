import { basename, dirname, join, parse } from 'node:path';
import { mountsInPlace } from '@plugproof/artifact/internal';
import type { BinLaunch, StdioLaunch, Variable } from '@plugproof/core';
import { type Part, spell, type Word } from '@plugproof/core/internal';
import type { Format } from '@plugproof/manifest-schema';
import { projectFolderNames } from '@plugproof/manifest-schema/internal';
import type { WorkloadRequest } from '@plugproof/policy/internal';
import type { Inspected } from '../inspect/inspect.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import type { LaunchSettings } from '../settings.ts';
import type { Planning } from '../workloads/kind.ts';
import { mountsOutside, shownPath } from './outside.ts';

/** A command, and the manifest that gives it. */
export interface Declared {
  readonly inspected: Inspected;
  readonly format: Format;
  readonly launch: StdioLaunch<Word> | BinLaunch<Word>;
  readonly variables: readonly Variable[];
  /** The last of its arguments, which come from `--arg` or the configuration. */
  readonly added?: LaunchSettings['args'];
}

/** The folder that a command runs in, before any launcher adds its package. */
export interface Base extends Pick<WorkloadRequest, 'installs' | 'mounts'> {
  /** The mounts outside the target that a file asked for. */
  readonly outside: readonly string[];
}

export const isFromFile = (found: ResolvedTarget): boolean => found.kind === 'package' || found.from === 'file';

const isPackageFolder = (part: Part): boolean =>
  typeof part === 'object' && 'folder' in part && part.folder === 'package';

export function workingFolder(found: ResolvedTarget): string {
  if (found.kind === 'direct') return found.workingFolder;
  const folder = join(found.source.root, found.candidate.dir);
  // A client keeps a project's configuration in a folder of its own, directly below the project.
  return found.source.kind === 'file' && projectFolderNames.includes(basename(folder)) ? dirname(folder) : folder;
}

/** What must be mounted for code that runs from the user's own folders. `launched`: its command is such as `npx`. */
export function planInPlace(
  launch: StdioLaunch<Word>,
  launched: boolean,
  declared: Declared,
  planning: Planning,
): Base {
  const {
    inspected: { found },
    format,
    added,
  } = declared;
  // A registry entry is installed on a machine that has nothing of its repository.
  if (format === 'server-json') return { installs: [], mounts: [], outside: [] };
  const { command, args } = launch;
  // A user's own list of servers belongs to no project, and its folder may hold the host's cookies and tokens. The
  // root of the disk stands in for that folder, since it is never mounted.
  const usesFolder = [command, launch.cwd, ...args, ...Object.values(launch.env)].flat().some(isPackageFolder);
  const isLoneFile = found.kind === 'package' && found.source.kind === 'file' && !usesFolder;
  const cwd = isLoneFile ? parse(found.source.root).root : workingFolder(found);
  const onDisk = (word: Word) => spell(word.map((part) => (isPackageFolder(part) ? cwd : part)));
  const optional = launched || format === 'client-config';
  const mountsWith = (program: Word, words: readonly Word[]) =>
    mountsInPlace(
      { cwd, command: onDisk(program), args: words.map(onDisk), declared: isFromFile(found), optional },
      planning.context,
    );

  const all = mountsWith(command, args);
  const ownArgs = args.slice(0, args.length - (added?.value.length ?? 0));
  const askedByFile = () => {
    if (!isFromFile(found)) {
      const typed = added?.from === 'file' ? mountsWith(command, ownArgs) : all;
      return all.mounts.filter((mount) => !typed.mounts.includes(mount));
    }
    // A launcher on the user's PATH is replaced by the package that it names, so the file does not ask for its folder.
    const program = launched && basename(spell(command)) === spell(command) ? [] : command;
    return mountsWith(program, added?.from === 'flag' ? ownArgs : args).mounts;
  };
  return {
    installs: [{ kind: 'in-place', folder: all.root, mounts: all.mounts }],
    mounts: all.mounts.map((path) => shownPath(path, planning)),
    outside: mountsOutside(askedByFile(), all, found, planning),
  };
}
