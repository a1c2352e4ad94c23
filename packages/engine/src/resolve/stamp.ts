import { join, posix } from 'node:path';
import type { Source } from '@plugproof/artifact';
import { type PendingFile, previewSource } from '@plugproof/artifact/internal';
import { isObject } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import { planSync } from '@plugproof/metadata-sync';
import { exactVersion, packagesToMove, withVersion } from '@plugproof/metadata-sync/internal';
import type { TargetSettings } from '../settings.ts';
import type { PackageTarget } from './load.ts';

export interface StampedTarget extends PackageTarget {
  /** With `--as-version`, for a package that got it: the files that were changed in memory. */
  readonly stamped?: readonly string[];
}

export interface Stamps {
  /** Shows a source with the version filled in. All that is judged, run, packed and signed comes from that view. */
  preview(source: Source): Source;
  mark(found: PackageTarget): StampedTarget;
}

/** The edits that `sync --to VERSION --stamp` would make, to be kept in memory. */
export async function planStamps(
  found: readonly PackageTarget[],
  asVersion: string,
  { versionFiles }: TargetSettings,
): Promise<Stamps> {
  const to = exactVersion(asVersion, '--as-version');
  const sources = [...new Set(found.map(({ source }) => source))];
  if (sources.length === 0 || sources.some(({ kind }) => kind !== 'folder'))
    throw usage('--as-version needs a folder: anything else has its version already');
  const pending: PendingFile[] = [];
  const stamped = new Map<string, string[]>();
  for (const source of sources) {
    const all: Target[] = [];
    for (const one of found) if (one.source === source) all.push(await one.read());
    const moved = packagesToMove(all, { dir: '', base: source.label, to, stamp: true, flag: '--as-version' });
    refuseSiblings(moved, to);
    const { edits } = planSync(moved, { to, stamp: true, versionFiles: versionFiles?.(source.root, all) });
    pending.push(...edits.map(({ file, after }) => ({ path: join(source.root, file), content: after })));
    const files = edits.map(({ file }) => posix.join(source.label, file));
    for (const { dir } of moved) stamped.set(join(source.root, dir), files);
  }
  return {
    mark: (one) => ({ ...one, stamped: stamped.get(join(one.source.root, one.candidate.dir)) }),
    preview: (source) => ({
      ...previewSource(source, pending),
      // What is published may be a package.json that pnpm or Yarn rewrote, so that copy is the one to stamp.
      async packed(dir) {
        const files = await source.packed(dir);
        const path = join(source.root, dir, 'package.json');
        const own = pending.map((file) =>
          file.path === path && files.entry('package.json')
            ? { path, content: withVersion(files.read('package.json'), to) }
            : file,
        );
        return previewSource({ ...source, packed: async () => files }, own).packed(dir);
      },
    }),
  };
}

/** A sibling is installed from the disk, where it still has its old version, and so would the tarball ask for. */
function refuseSiblings(moved: readonly Target[], to: string): void {
  for (const { name, packageJson = {} } of moved) {
    const needs = [packageJson.dependencies, packageJson.optionalDependencies, packageJson.peerDependencies];
    const sibling = moved.find(({ packageJson: other }) =>
      needs.some(
        (list) => isObject(list) && typeof other?.name === 'string' && other.version !== to && other.name in list,
      ),
    );
    if (sibling)
      throw usage(
        `--as-version: ${name} depends on ${sibling.name}, which would get that version too`,
        `Write the versions first: plugproof sync --to ${to} --stamp --write`,
      );
  }
}
