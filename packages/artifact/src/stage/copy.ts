import { copyFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { type FileEntry, isObject, type JsonObject, type Snapshot } from '@plugproof/core';
import { installTree, isFailure, resolveTree } from '../npm/install.ts';
import { foreignDependency, NPM_LOCKFILES } from '../npm/lockfile.ts';
import { installedDependencies, objectIn } from '../npm/manifest.ts';
import { throwIfAborted, writing } from '../scratch.ts';
import type { ArtifactContext, Staging, StagingFailure } from '../types.ts';
import { inScratch } from './staging.ts';

const BUN_LOCKFILES = ['bun.lock', 'bun.lockb'];
/** The plugin's own are put in place after the install: its .npmrc must not steer npm, and npm gets a vetted lockfile. */
const HELD_BACK: readonly string[] = ['.npmrc', ...NPM_LOCKFILES];

export function stageCopy(
  files: Snapshot,
  { installDependencies = false }: { readonly installDependencies?: boolean },
  context: ArtifactContext,
): Promise<Staging> {
  return inScratch(context, async (folder) => {
    // Hosts install under the user's home, whose path often has a space in it.
    const root = join(folder, 'installed plugin');
    const isHeld = ({ path }: FileEntry) => HELD_BACK.includes(path.toLowerCase());
    writing(root, () => mkdirSync(root));
    copy(
      files,
      files.files.filter((file) => !isHeld(file)),
      root,
      context,
    );
    const installed = installDependencies ? await install(files, root, context) : undefined;
    rmSync(join(root, 'package-lock.json'), { force: true, recursive: true });
    copy(
      files,
      files.files.filter((file) => isHeld(file) || file.path === 'package.json'),
      root,
      context,
    );
    const outcome = installed && isFailure(installed) ? { failedInstall: installed } : installed;
    return { root, code: root, mounts: [root], binLink: () => undefined, skippedScripts: [], ...outcome };
  });
}

/** Links come last and point straight at where they end, so nothing is ever written through one. */
function copy(files: Snapshot, entries: readonly FileEntry[], root: string, context: ArtifactContext): void {
  const place = (path: string, write: (to: string) => void) => {
    throwIfAborted(context);
    writing(path, () => {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      rmSync(join(root, path), { force: true });
      write(join(root, path));
    });
  };
  for (const { path, kind, executable } of entries) {
    if (kind !== 'file') continue;
    place(path, (to) => writeFileSync(to, files.read(path), { mode: executable ? 0o755 : 0o644, flag: 'wx' }));
  }
  for (const { path, kind } of entries) {
    const end = kind === 'symlink' ? files.resolve(path) : undefined;
    if (end !== undefined) place(path, (to) => link(join(root, end), to, files.entry(end) === undefined));
  }
}

function link(end: string, at: string, isFolder: boolean): void {
  // Windows lets an ordinary user make junctions, but not symbolic links.
  if (process.platform !== 'win32') symlinkSync(relative(dirname(at), end) || '.', at);
  else if (isFolder) symlinkSync(end, at, 'junction');
  else copyFileSync(end, at);
}

/** As Claude Code does: only where a lockfile lies beside package.json, and with development dependencies too. */
async function install(files: Snapshot, root: string, context: ArtifactContext) {
  const manifest = objectIn(files, 'package.json');
  const own = NPM_LOCKFILES.find((name) => files.entry(name));
  if (!manifest || !(own || BUN_LOCKFILES.some((name) => files.entry(name)))) return undefined;
  const wanted = {
    ...manifest,
    dependencies: { ...listed(manifest.devDependencies), ...listed(manifest.dependencies) },
  };
  const needed = installedDependencies(files.list('node_modules') ? manifest : wanted);
  // `npm ci` would first delete the modules that the plugin ships.
  if (needed.every(([name]) => files.list(`node_modules/${name}`))) return undefined;
  const what = typeof manifest.name === 'string' ? manifest.name : 'the plugin';
  const unreadable: StagingFailure = { status: 'broken', reason: `${own} is not a JSON object`, detail: [] };
  // npm cannot read Bun's lockfile, so there the ranges are resolved afresh.
  const lockfile =
    foreignDependency(what, wanted) ??
    (own ? (lockfileIn(files, own) ?? unreadable) : await resolveTree(root, what, context));
  return isFailure(lockfile) ? lockfile : installTree(root, { lockfile, frozen: true, what }, context);
}

const listed = (value: unknown): JsonObject => (isObject(value) ? value : {});

function lockfileIn(files: Snapshot, name: string): JsonObject | undefined {
  const value = objectIn(files, name);
  if (!value) return undefined;
  const { lockfileVersion, packages, dependencies } = value;
  return isObject(packages) ? { lockfileVersion: 3, packages } : { lockfileVersion, dependencies };
}
