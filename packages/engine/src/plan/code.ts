import { ECOSYSTEMS } from '@plugproof/artifact/internal';
import { type BinLaunch, PLACES, type StdioLaunch } from '@plugproof/core';
import { type PackageLauncher, readLauncher, spell, usage, type Word } from '@plugproof/core/internal';
import type { Format } from '@plugproof/manifest-schema';
import { installsDependencies, runsFromCopy } from '@plugproof/manifest-schema/internal';
import type { Install } from '@plugproof/policy/internal';
import { planContainer } from '../images/plan.ts';
import { realPath } from '../paths.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import type { Planning } from '../workloads/kind.ts';
import type { CodePlan } from './code-plan.ts';
import { type Base, type Declared, isFromFile, planInPlace, workingFolder } from './in-place.ts';
import { launcherWords } from './launcher-words.ts';
import { programOutside, shownPath } from './outside.ts';
import { type Launched, readPythonLaunch, withNamedFolders } from './python-launcher.ts';

export type { CodePlan };

const PROJECT: Word = [{ folder: 'project' }];

export function planCode(declared: Declared, planning: Planning): CodePlan {
  const container = planContainer(declared, planning);
  if (container) return container;
  const { inspected, format, launch } = declared;
  const { found } = inspected;
  const asShipped = found.kind === 'package' && !(planning.launch.inPlace && found.source.kind === 'folder');
  // A Python project has nothing to run in place until its own environment has been made.
  if (launch.kind === 'bin' && (asShipped || (format === 'python' && !ownBin(launch, declared)))) {
    return {
      installs: [{ kind: 'package', ecosystem: ecosystemOf(format).id, target: found.path }],
      mounts: [`${PLACES.package} (a clean install)`],
      command: { program: { bin: launch.bin }, args: launch.args, cwd: PROJECT },
    };
  }
  const copied = asShipped && runsFromCopy(format);
  const written = launch.kind === 'bin' ? binInPlace(launch, declared) : launch;
  const stdio = copied ? written : preferLocalBin(written, workingFolder(found));
  const fetching = launcherIn(stdio);
  // A typed `deno run` or `uv run` starts the user's own code, with what they have installed.
  const launcher = isFromFile(found) || (fetching && fetchesPackage(fetching)) ? fetching : undefined;
  const launched = launcher && readLaunch(launcher, stdio, found);
  const own = copied ? copyOf(declared) : planInPlace(stdio, launcher !== undefined, declared, planning);
  const base = typeof launched === 'object' && launched.local ? withNamedFolders(own, launched, found, planning) : own;
  const { installs, mounts, command } = launched ? viaLauncher(launched, base, found, planning) : direct(stdio, base);
  const program = isFromFile(found) ? programOutside(command, base.installs, declared, planning) : [];
  return {
    installs: [...base.installs, ...installs],
    mounts: [...base.mounts, ...mounts, ...program.map((path) => shownPath(path, planning))],
    command,
    outsidePaths: [...base.outside, ...program].map((path) => ({
      value: shownPath(realPath(path), planning),
      from: 'file',
    })),
  };
}

function ecosystemOf(format: Format) {
  const ecosystem = ECOSYSTEMS.find((each) => each.format === format);
  if (!ecosystem) throw new Error(`the ${format} reader gave a bin, but no ecosystem installs that format`);
  return ecosystem;
}

const launcherIn = ({ command, args }: StdioLaunch<Word>) => readLauncher(spell(command), args.map(spell));

const fetchesPackage = ({ packages: [first], tool }: PackageLauncher): boolean =>
  first !== undefined && !first.dependency && !tool.startsWith('deno');

function copyOf({ inspected: { found, target }, format }: Declared): Base {
  const bundle = format === 'mcpb' && target.origin === 'folder';
  const installDependencies = installsDependencies(format) && target.packageJson !== undefined;
  return {
    installs: [{ kind: 'copy', target: found.path, bundle, installDependencies }],
    mounts: [`${PLACES.package} (a copy of what ships)`],
    outside: [],
  };
}

const ownBin = ({ bin }: Pick<BinLaunch, 'bin'>, { inspected, format }: Declared) =>
  ecosystemOf(format).binInPlace?.(inspected.target.files, bin);

function binInPlace({ bin, ...launch }: BinLaunch<Word>, declared: Declared): StdioLaunch<Word> {
  const start = ownBin({ bin }, declared);
  if (!start) throw usage(`${declared.inspected.target.name} has no bin "${bin}"`);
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

/** What a launcher would install and start, or why we cannot do the same. */
function readLaunch(launcher: PackageLauncher, launch: StdioLaunch<Word>, found: ResolvedTarget): Launched | string {
  const { tool, packages, starts } = launcher;
  const ecosystem = ECOSYSTEMS.find(({ id }) => id === launcher.ecosystem)?.id;
  if (ecosystem === 'pypi' && starts) return readPythonLaunch(launcher, launch);
  if (!ecosystem || !starts || packages.length === 0) {
    const advice = isFromFile(found) ? 'gate its command after --' : 'name the installed program instead';
    return `plugproof cannot stage what ${tool} would fetch; install it, then ${advice}`;
  }
  const command = { program: { bin: starts.bin }, args: launcherWords(starts.args, launch.args), cwd: launch.cwd };
  return { ecosystem, specs: packages.map(({ spec }) => spec), command };
}

function viaLauncher(launched: Launched | string, base: Base, found: ResolvedTarget, { targets }: Planning): CodePlan {
  if (typeof launched === 'string') return unsupported(launched);
  const { ecosystem: id, specs, runtime, local, command } = launched;
  const registry = { kind: 'registry', ecosystem: id, specs, ...(runtime && { runtime }) } as const;
  if (local) {
    const [files] = base.installs;
    if (!files) return unsupported('its entry names no package that can be staged');
    const installs = [{ ...registry, local: { ...local, base: files } }];
    return { installs, mounts: ['its Python environment (a clean install)'], command };
  }
  const [first = ''] = specs;
  const withoutExtras = first.replace(/\[.*\]/, '');
  const ecosystem = ECOSYSTEMS.find((each) => each.id === id);
  // The release that is being gated is not in any registry yet.
  const own = targets.find(
    (other) =>
      other.kind === 'package' &&
      found.kind === 'package' &&
      other.source === found.source &&
      other.candidate.formats.some((format) => format === ecosystem?.format) &&
      ecosystem?.specsOf?.(other.source.tree.below(other.candidate.dir)).includes(withoutExtras),
  );
  const asksMore = id === 'pypi' && (specs.length > 1 || first !== withoutExtras);
  const install: Install = own
    ? {
        kind: 'package',
        ecosystem: id,
        target: own.path,
        ...(asksMore && { beside: specs }),
        ...(runtime && { runtime }),
      }
    : registry;
  return { installs: [install], mounts: [`${first} (a clean install)`], command };
}
