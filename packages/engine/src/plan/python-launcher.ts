// `uvx`, `uv tool run`, `pipx run` and `uv run` may take code from files as well as from the index.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { mountsInPlace } from '@plugproof/artifact/internal';
import type { StdioLaunch } from '@plugproof/core';
import { type LocalCode, normalName, type PackageLauncher, spell, type Word } from '@plugproof/core/internal';
import type { WorkloadCommand } from '@plugproof/policy/internal';
import { isWithin } from '../paths.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import type { Planning } from '../workloads/kind.ts';
import { type Base, isFromFile } from './in-place.ts';
import { launcherWords } from './launcher-words.ts';
import { mountsOutside, shownPath } from './outside.ts';

/** What a launcher installs, and what it then starts. */
export interface Launched {
  readonly ecosystem: string;
  readonly specs: readonly string[];
  readonly runtime?: string;
  readonly local?: LocalCode<Word>;
  readonly command: WorkloadCommand;
}

const NAMES_INDEX = /^(?:UV_(?:DEFAULT_INDEX|INDEX|(?:EXTRA_)?INDEX_URL|FIND_LINKS)|PIP_(?:EXTRA_)?INDEX_URL)$/;
const ecosystem = 'pypi';
const PATH = /^(?:[./]|<package>|file:)/;

/** What a launcher of the Python index installs and starts, or why that cannot be repeated. */
export function readPythonLaunch(launcher: PackageLauncher, launch: StdioLaunch<Word>): Launched | string {
  const { tool, packages, flags = [], starts = { args: [] } } = launcher;
  const index = Object.keys(launch.env).find((name) => NAMES_INDEX.test(name));
  if (index) return `${index} chooses another Python index, and plugproof uses only your own`;
  const valuesOf = (...names: string[]) => flags.filter(({ flag }) => names.includes(flag)).map(({ value }) => value);
  const has = (...names: string[]) => valuesOf(...names).length > 0;
  const wordOf = (text: string) => partsOf(text, launch.args);
  const pathFrom = (from: Word, text?: string): Word | undefined =>
    text === undefined ? undefined : /^[/<]/.test(text) ? wordOf(text) : [...from, '/', ...wordOf(text)];

  const cwd = pathFrom(launch.cwd, valuesOf('--directory').at(-1)) ?? launch.cwd;
  const [runtime] = valuesOf('--python', '-p');
  const requirements = pathFrom(cwd, valuesOf('--with-requirements').at(-1));
  // `--with a,b` is two packages, and `--with a>=1,<2` is one.
  const specs = packages.flatMap(({ spec, dependency }) =>
    dependency ? spec.split(/,(?= *[a-z])(?![^[]*\])/i) : spec,
  );
  const args = launcherWords(starts.args, launch.args);

  if (tool === 'uv run') {
    const { bin = '' } = starts;
    const isScript = has('--script', '-s') || /\.pyw?$/i.test(bin);
    const before = has('--module', '-m') ? [['-m'], wordOf(bin)] : isScript ? [wordOf(bin)] : [];
    if (before.length === 0 && /[/\\]/.test(bin)) return `plugproof cannot stage what uv run would fetch for ${bin}`;
    const script = isScript ? pathFrom(cwd, bin) : undefined;
    const project = pathFrom(cwd, valuesOf('--project').at(-1));
    // Without its project, it would fail for lack of its packages.
    if ([cwd, script, project].some((word) => word?.some((part) => typeof part === 'object' && 'variable' in part)))
      return 'a variable names the folder of uv run, so its project cannot be read; gate that folder instead';
    const projectFrom = has('--no-project') ? [] : project ? [project] : [...(script ? [script] : []), cwd];
    const [extras, dev] = [valuesOf('--extra').map(normalName), !has('--no-dev', '--no-default-groups')];
    const command = { program: { bin: before.length > 0 ? 'python' : bin }, args: [...before, ...args], cwd };
    return { ecosystem, specs, runtime, local: { projectFrom, script, requirements, extras, dev }, command };
  }

  const [first = '', ...others] = specs;
  const name = /^[\w.-]*/.exec(first)?.[0];
  // pipx takes a package's only script whatever its name. uvx does not.
  const command = { program: { bin: starts.bin ?? (tool === 'pipx run' ? undefined : name) }, args, cwd };
  if (!PATH.test(first)) {
    const local = requirements && { requirements, extras: [] };
    return { ecosystem, specs: name === 'python' ? others : specs, runtime, local, command };
  }
  const [, path = '', extras = ''] = /^(?:file:\/\/)?(.*?)(?:\[([\w, -]*)\])?$/.exec(first) ?? [];
  const folder = pathFrom(cwd, path);
  const local = { package: folder, requirements, extras: (extras.match(/[\w-]+/g) ?? []).map(normalName) };
  return { ecosystem, specs: others, runtime, local, command: { ...command, program: { bin: starts.bin } } };
}

/** The parts that `text` was spelt from, where it is an argument or a piece of one, as after `--directory=`. */
function partsOf(text: string, args: readonly Word[]): Word {
  const word = args.find((each) => spell(each) === text) ?? args.find((each) => spell(each).includes(text)) ?? [text];
  let start = -spell(word).indexOf(text);
  return word.flatMap((part): Word => {
    const [from, length] = [start, spell([part]).length];
    start += length;
    if (start <= 0 || from >= text.length) return [];
    return [typeof part === 'string' ? part.slice(Math.max(0, -from), text.length - from) : part];
  });
}

/** A client's file often names a project elsewhere on the disk. Showing it to the sandbox is a grant. */
export function withNamedFolders(
  base: Base,
  { local, command }: Launched,
  found: ResolvedTarget,
  planning: Planning,
): Base {
  const [inPlace] = base.installs;
  if (inPlace?.kind !== 'in-place') return base;
  const added = [command.cwd, local?.package ?? [], ...(local?.projectFrom ?? [])]
    .filter((word) => word !== local?.script)
    .map(spell)
    .filter((path) => isAbsolute(path) && existsSync(`${path}/`))
    .flatMap((cwd) => mountsInPlace({ cwd, optional: true }, planning.context).mounts)
    .filter(
      (path, index, all) => all.indexOf(path) === index && !inPlace.mounts.some((mount) => isWithin(mount, path)),
    );
  const mounts = [...inPlace.mounts, ...added];
  const outside = isFromFile(found) ? mountsOutside(added, { root: inPlace.folder, mounts }, found, planning) : [];
  return {
    installs: [{ ...inPlace, mounts }],
    mounts: [...base.mounts, ...added.map((path) => shownPath(path, planning))],
    outside: [...base.outside, ...outside],
  };
}
