import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { ECOSYSTEMS, mountsInPlace } from '@plugproof/artifact/internal';
import { type BinLaunch, PLACES, type StdioLaunch, type Variable } from '@plugproof/core';
import { type PackageLauncher, readLauncher, spell, usage, type Word } from '@plugproof/core/internal';
import type { Format } from '@plugproof/manifest-schema';
import { installsDependencies, projectFolderNames, runsFromCopy } from '@plugproof/manifest-schema/internal';
import type { CommandLine, Install, WorkloadRequest } from '@plugproof/policy/internal';
import type { Inspected } from '../inspect/inspect.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import type { Planning } from '../workloads/kind.ts';
import { launcherWords } from './launcher-words.ts';
import { mountsOutside, programOutside } from './outside.ts';

/** How a workload's code gets into the sandbox, and what is executed there. */
export type CodePlan = Pick<WorkloadRequest, 'installs' | 'command' | 'mounts' | 'outsidePaths'>;

/** A command, and the manifest that gives it. */
export interface Declared {
  readonly inspected: Inspected;
  readonly format: Format;
  readonly launch: StdioLaunch<Word> | BinLaunch<Word>;
  readonly variables: readonly Variable[];
  /** How many of the last arguments the user typed. */
  readonly typedArgs?: number;
}

/** The folder that a command runs in, before any launcher adds its package. */
interface Base extends Pick<CodePlan, 'installs' | 'mounts'> {
  readonly outside: readonly string[];
}

const PROJECT: Word = [{ folder: 'project' }];

export function planCode(declared: Declared, planning: Planning): CodePlan {
  const { inspected, format, launch } = declared;
  const { found } = inspected;
  const asShipped = found.kind === 'package' && !(planning.launch.inPlace && found.source.kind === 'folder');
  if (launch.kind === 'bin' && asShipped) {
    return {
      installs: [{ kind: 'package', ecosystem: ecosystemOf(format).id, target: found.path }],
      mounts: [`${PLACES.package} (a clean install)`],
      command: { program: { bin: launch.bin }, args: launch.args, cwd: PROJECT },
    };
  }
  const copied = asShipped && runsFromCopy(format);
  const written = launch.kind === 'bin' ? binInPlace(launch, declared) : launch;
  const stdio = copied ? written : preferLocalBin(written, workingFolder(found));
  const launcher = launcherIn(stdio);
  const base = copied ? copyOf(declared) : inPlace(stdio, launcher !== undefined, declared, planning);
  const { installs, mounts, command } = launcher ? viaLauncher(launcher, stdio, found, planning) : direct(stdio, base);
  const fromFile = found.kind === 'package' || found.from === 'file';
  const outside = fromFile ? [...base.outside, ...programOutside(command, base.installs, declared, planning)] : [];
  return {
    installs: [...base.installs, ...installs],
    mounts: [...base.mounts, ...mounts],
    command,
    outsidePaths: outside.map((path) => ({ value: shown(path, planning), from: 'file' })),
  };
}

function ecosystemOf(format: Format) {
  const ecosystem = ECOSYSTEMS.find((each) => each.format === format);
  if (!ecosystem) throw new Error(`the ${format} reader gave a bin, but no ecosystem installs that format`);
  return ecosystem;
}

const launcherIn = ({ command, args }: StdioLaunch<Word>) => readLauncher(spell(command), args.map(spell));

/** A path as the user would name it from the working folder. */
function shown(path: string, { context }: Planning): string {
  const near = relative(context.cwd, path);
  return near.startsWith('..') || isAbsolute(near) ? path : near || '.';
}

function copyOf({ inspected: { found, target }, format }: Declared): Base {
  const bundle = format === 'mcpb' && target.origin === 'folder';
  const installDependencies = installsDependencies(format) && target.packageJson !== undefined;
  return {
    installs: [{ kind: 'copy', target: found.path, bundle, installDependencies }],
    mounts: [`${PLACES.package} (a copy of what ships)`],
    outside: [],
  };
}

function inPlace(
  { command, args }: StdioLaunch<Word>,
  launched: boolean,
  declared: Declared,
  planning: Planning,
): Base {
  const {
    inspected: { found },
    format,
    typedArgs = 0,
  } = declared;
  // A registry entry is installed on a machine that has nothing of its repository.
  if (format === 'server-json') return { installs: [], mounts: [], outside: [] };
  const cwd = workingFolder(found);
  const onDisk = (word: Word) =>
    spell(word.map((part) => (typeof part === 'object' && 'folder' in part && part.folder === 'package' ? cwd : part)));
  const mountsWith = (program: Word, words: readonly Word[]) =>
    mountsInPlace(
      {
        cwd,
        command: onDisk(program),
        args: words.map(onDisk),
        declared: found.kind === 'package' || found.from === 'file',
        optional: launched || format === 'client-config',
      },
      planning.context,
    );
  const all = mountsWith(command, args);
  // The file did not ask for what the user typed, nor for the folder of a launcher that is on the user's PATH.
  const isOnPath = launched && basename(spell(command)) === spell(command);
  const asked =
    typedArgs > 0 || isOnPath ? mountsWith(isOnPath ? [] : command, args.slice(0, args.length - typedArgs)) : all;
  return {
    installs: [{ kind: 'in-place', folder: all.root, mounts: all.mounts }],
    mounts: all.mounts.map((path) => shown(path, planning)),
    outside: mountsOutside(asked, found, planning),
  };
}

function workingFolder(found: ResolvedTarget): string {
  if (found.kind === 'direct') return found.workingFolder;
  const folder = join(found.source.root, found.candidate.dir);
  // A client keeps a project's configuration in a folder of its own, directly below the project.
  return found.source.kind === 'file' && projectFolderNames.includes(basename(folder)) ? dirname(folder) : folder;
}

function binInPlace(
  { bin, ...launch }: BinLaunch<Word>,
  { inspected: { target }, format }: Declared,
): StdioLaunch<Word> {
  const start = ecosystemOf(format).binInPlace?.(target.files, bin);
  if (!start) throw usage(`${target.name} has no bin "${bin}"`);
  const file: Word = [{ folder: 'package' }, `/${start.file}`];
  const [command, args] = start.interpreter ? [[start.interpreter], [file, ...launch.args]] : [file, launch.args];
  return { ...launch, kind: 'stdio', command, args, cwd: PROJECT };
}

/** A launcher fetches nothing when the project already has the bin. */
function preferLocalBin(launch: StdioLaunch<Word>, folder: string): StdioLaunch<Word> {
  const launcher = launcherIn(launch);
  const bin = launcher && ECOSYSTEMS.find(({ id }) => id === launcher.ecosystem)?.localBin?.(folder, launcher);
  if (!bin || !launcher.starts) return launch;
  return { ...launch, command: [bin], args: launcherWords(launcher.starts.args, launch.args) };
}

const unsupported = (reason: string): CodePlan => ({ installs: [{ kind: 'unsupported', reason }], mounts: [] });

const direct = ({ command, args, cwd }: StdioLaunch<Word>, base: Base): CodePlan =>
  base.installs.length === 0
    ? unsupported('its entry names no package that can be staged')
    : { installs: [], mounts: [], command: { program: { word: command }, args, cwd } };

function viaLauncher(
  { tool, ecosystem: id, packages, starts }: PackageLauncher,
  { args, cwd }: StdioLaunch<Word>,
  found: ResolvedTarget,
  { targets }: Planning,
): CodePlan {
  const ecosystem = ECOSYSTEMS.find((each) => each.id === id);
  const specs = packages.map(({ spec }) => spec);
  const [first] = specs;
  if (!ecosystem || !starts || first === undefined)
    return unsupported(`plugproof cannot stage what ${tool} would fetch; install it, then gate its command after --`);
  // The release that is being gated is not in any registry yet.
  const own = targets.find(
    (other) =>
      other.kind === 'package' &&
      found.kind === 'package' &&
      other.source === found.source &&
      other.candidate.formats.some((format) => format === ecosystem.format) &&
      ecosystem.specsOf?.(other.source.tree.below(other.candidate.dir)).includes(first),
  );
  const install: Install = own
    ? { kind: 'package', ecosystem: ecosystem.id, target: own.path }
    : { kind: 'registry', ecosystem: ecosystem.id, specs };
  const command: CommandLine = { program: { bin: starts.bin }, args: launcherWords(starts.args, args), cwd };
  return { installs: [install], mounts: [`${first} (a clean install)`], command };
}
