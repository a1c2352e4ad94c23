import { copyFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { FileEntry, Snapshot } from '@plugproof/core';
import { piecesOf } from '@plugproof/core/internal';
import type { Platform } from '../ecosystems/ecosystem.ts';
import { hasLockfile, NPM_LOCKFILES } from '../ecosystems/npm/manifest.ts';
import { throwIfAborted, writing } from '../scratch.ts';
import type { ArtifactContext, Staging } from '../types.ts';
import { inScratch, isFailure } from './staging.ts';

/** These files are copied after the install: the plugin's .npmrc must not steer npm, and npm is given a vetted lockfile. */
const HELD_BACK: readonly string[] = ['.npmrc', ...NPM_LOCKFILES];

/** Copies a plugin or bundle under a path with a space. `installDependencies` does what Claude Code does with a lockfile. */
export function stageCopy(
  files: Snapshot,
  { installDependencies = false, platform }: { readonly installDependencies?: boolean; readonly platform?: Platform },
  context: ArtifactContext,
): Promise<Staging> {
  return inScratch(context, async (folder) => {
    // Hosts install under the user's home, whose path often has a space in it.
    const root = join(folder, 'installed plugin');
    const isHeld = ({ path }: FileEntry) => HELD_BACK.includes(path.toLowerCase());
    writing(root, () => mkdirSync(root));
    copyFiles(files, (file) => !isHeld(file), root, context);
    const npm =
      installDependencies && hasLockfile(files) ? await import('../ecosystems/npm/plugin-dependencies.ts') : undefined;
    const installed = await npm?.installPluginDependencies(files, root, { ...context, platform });
    rmSync(join(root, 'package-lock.json'), { force: true, recursive: true });
    copyFiles(files, (file) => isHeld(file) || file.path === 'package.json', root, context);
    const outcome = installed && isFailure(installed) ? { failedInstall: installed } : installed;
    return { root, code: root, mounts: [root], binLink: () => undefined, skippedScripts: [], ...outcome };
  });
}

/** Links come last and point straight at where they end, so nothing is ever written through one. */
export function copyFiles(
  files: Snapshot,
  wanted: (file: FileEntry) => boolean,
  root: string,
  context: ArtifactContext,
): void {
  const entries = files.files.filter(wanted);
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
    place(path, (to) => {
      let flag = 'wx';
      for (const piece of piecesOf(files, path)) {
        writeFileSync(to, piece, { mode: executable ? 0o755 : 0o644, flag });
        flag = 'a';
      }
    });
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
