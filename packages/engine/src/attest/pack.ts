import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { packTarball } from '@plugproof/artifact';
import { PlugproofError, reasonOf, sha256, writeAtomic } from '@plugproof/core';
import { attempt, usage } from '@plugproof/core/internal';
import type { Inspected } from '../inspect/inspect.ts';
import { writablePath } from '../paths.ts';
import type { PackageTarget } from '../resolve/load.ts';
import type { RunContext } from '../run/context.ts';

const ARCHIVE = /\.(?:tgz|tar\.gz|whl)$/;

/** One archive that `--pack` is to keep. */
export interface ToKeep {
  readonly found: PackageTarget;
  readonly format: 'npm' | 'python';
  readonly folder: string;
  /** Absent for a wheel that goes into a folder: only its build knows its name. */
  readonly name?: string;
}

export interface Kept extends Pick<ToKeep, 'found' | 'format'> {
  /** From the working folder. */
  readonly file: string;
}

/** The archives that lie where `--pack` writes. Like all that a run writes, they are no part of a target. */
export function archivesAt(pack: string, cwd: string): string[] {
  if (ARCHIVE.test(pack)) return [pack];
  const names = attempt(() => readdirSync(resolve(cwd, pack))) ?? [];
  return names.filter((name) => ARCHIVE.test(name)).map((name) => join(pack, name));
}

/** Works out what `--pack` will keep. Throws `usage` if it is already known that it cannot. */
export function planPack(pack: string, inspected: readonly Inspected[], runs: boolean, context: RunContext): ToKeep[] {
  if (context.launch.inPlace) throw usage('--pack keeps the tarball that was tested, and --in-place tests none');
  if (inspected.some(({ command }) => command))
    throw usage('--pack keeps the archive that was tested, and a command after -- runs the working tree instead');
  const all = ARCHIVE.test(pack) ? [intoFile(pack, inspected, context.cwd)] : intoFolder(pack, inspected, context.cwd);
  const unbuilt = all.find(({ format, found }) => format === 'python' && !runs && !found.source.archive);
  if (unbuilt)
    throw usage(`--pack keeps the wheel that was tested, and --no-run builds none for ${unbuilt.found.path}`);
  return all;
}

const packagesOf = (inspected: readonly Inspected[], format: ToKeep['format']) =>
  inspected.flatMap(({ found, target }) =>
    found.kind === 'package' && found.candidate.formats.includes(format) ? { found, format, target } : [],
  );

function intoFile(file: string, inspected: readonly Inspected[], cwd: string): ToKeep {
  const [format, kind] = file.endsWith('.whl') ? (['python', 'Python'] as const) : (['npm', 'npm'] as const);
  const packages = packagesOf(inspected, format);
  const [only] = packages;
  if (!only || packages.length > 1) {
    throw usage(
      `--pack needs exactly one ${kind} package among the targets; there are ${packages.length}`,
      'To keep an archive of each package, name a folder: --pack release/',
    );
  }
  writablePath(file, cwd, '--pack');
  return { found: only.found, format, folder: dirname(file), name: basename(file) };
}

function intoFolder(folder: string, inspected: readonly Inspected[], cwd: string): ToKeep[] {
  const existing = attempt(() => statSync(resolve(cwd, folder)));
  if (!existing?.isDirectory() && /\.[a-z]\w*$/i.test(basename(folder)) && !/[\\/]$/.test(folder))
    throw usage("--pack writes archives, so its name must end in .tgz, .tar.gz or .whl, or be a folder's, with /");
  if (existing && !existing.isDirectory()) throw usage(`--pack ${folder}: it is not a folder`);
  const tarballs = packagesOf(inspected, 'npm')
    .filter(({ target }) => target.packageJson?.private !== true)
    .map(({ found, format, target }) => ({ found, format, folder, name: tarballName(target.packageJson) }));
  const twin = tarballs.find(({ name }, index) => tarballs.findIndex((other) => other.name === name) < index);
  if (twin) throw usage(`--pack ${folder}: two packages would both be written to ${twin.name}`);
  const all = [...tarballs, ...packagesOf(inspected, 'python').map(({ found, format }) => ({ found, format, folder }))];
  if (all.length === 0)
    throw usage('--pack needs an npm package that is not private, or a Python package, among the targets');
  if (existing) writablePath(join(folder, tarballs[0]?.name ?? 'a.whl'), cwd, '--pack');
  return all;
}

/** As `npm pack` names it. A manifest may hold anything, so nothing in the name can lead out of the folder. */
const tarballName = ({ name, version }: Readonly<Record<string, unknown>> = {}): string =>
  `${name}-${version}.tgz`.replace(/^@/, '').replace(/[^\w.+~-]/g, '-');

/** Writes the archives that were tested. None is written unless all are at hand. Throws `not-written`. */
export async function keepArchives(all: readonly ToKeep[], context: RunContext): Promise<Kept[]> {
  const archives = [];
  for (const each of all) archives.push({ ...each, ...(await testedArchive(each, context)) });
  return archives.map(({ found, format, file, bytes }) => {
    write(file, bytes, context);
    return { found, format, file };
  });
}

async function testedArchive({ found, format, folder, name }: ToKeep, { installer }: RunContext) {
  const { source, candidate, path } = found;
  if (format === 'npm') {
    const tested = (await installer.testedArchive(path, 'npm')) ?? source.archive;
    const bytes = tested ? readFileSync(tested) : await packTarball(await source.packed(candidate.dir));
    return { file: join(folder, name ?? ''), bytes };
  }
  const wheel = (await installer.testedArchive(path, 'pypi')) ?? source.archive;
  if (!wheel?.endsWith('.whl'))
    throw new PlugproofError('not-written', `--pack: no wheel of ${path} was tested, so there is none to keep`);
  return { file: join(folder, name ?? basename(wheel)), bytes: readFileSync(wheel) };
}

function write(file: string, bytes: Uint8Array, { cwd, audit }: RunContext): void {
  const path = resolve(cwd, file);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeAtomic(path, bytes, { label: file });
  } catch (cause) {
    audit.record('write', { outcome: 'failed', file });
    if (cause instanceof PlugproofError) throw cause;
    throw new PlugproofError('not-written', `${file}: ${reasonOf(cause)}`, { cause });
  }
  audit.record('write', { outcome: 'ok', file, digest: `sha256:${sha256(bytes)}` });
}
