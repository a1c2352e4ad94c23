import { statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { PlugproofError, reasonOf } from '@plugproof/core';
import { removeLeftovers, usage } from '@plugproof/core/internal';
import { loadWithListings, pathWithin, realPath } from '@plugproof/engine/internal';
import type { Target } from '@plugproof/manifest-schema';
import { applyEdits, planSync, readVersions, type SyncPlan } from '@plugproof/metadata-sync';
import {
  changedLines,
  exactVersion,
  liesIn,
  packagesToMove,
  pinsLeftBehind,
  requireReadable,
} from '@plugproof/metadata-sync/internal';
import { type CommonOptions, withContext } from './context.ts';
import { loadConfig } from './settings/config.ts';
import type { ConfigOptions } from './settings/options.ts';
import { requireVersionFilesUsed, versionFilesOf } from './settings/version-files.ts';

export interface SyncOptions extends ConfigOptions {
  /** Default `.`. */
  readonly dir?: string;
  /** The version to move to. Default: each package's own. */
  readonly to?: string;
  /** With `to`: also fills in blanks such as `0.0.0-development` and `${VERSION}`. */
  readonly stamp?: boolean;
  readonly write?: boolean;
}

export interface SyncedFile {
  /** Relative to the working folder. */
  readonly file: string;
  /** The lines that differ, redacted. */
  readonly lines: readonly { readonly line: number; readonly before: string; readonly after: string }[];
}

export interface SyncResult {
  readonly formatVersion: 1;
  /** How many packages state a version. */
  readonly packages: number;
  readonly files: readonly SyncedFile[];
  /** Drift that a person has to mend, such as a changelog with no section for the release. */
  readonly manual: SyncPlan['manual'];
  readonly written: boolean;
}

/** Shows, and with `write` makes, the edits that give each package one version. */
export const sync = ({
  dir = '.',
  to,
  stamp,
  write,
  ...options
}: SyncOptions & CommonOptions = {}): Promise<SyncResult> =>
  withContext('sync', options, async (context) => {
    const version = to === undefined ? undefined : exactVersion(to, '--to');
    if (stamp && version === undefined) throw usage('--stamp needs --to');
    const config = await loadConfig(options, context);
    const folder = resolve(context.cwd, dir);
    requireFolder(folder, dir);
    const loaded = await loadWithListings(folder, context);
    try {
      const { root = folder, label: base = dir } = loaded.sources[0] ?? {};
      const all: Target[] = [];
      for (const one of loaded.targets) all.push(await one.read());
      const own = pathWithin(root, realPath(folder) ?? folder) ?? '';
      const inside = all.filter((target) => liesIn(own, target));
      if (version === undefined) for (const target of inside) requireReadable(target, base);
      const targets =
        version === undefined ? inside : packagesToMove(all, { dir: own, base, to: version, stamp, flag: '--to' });
      requireVersionFilesUsed(config, root, all);
      const plan = planSync(targets, { to: version, stamp, versionFiles: versionFilesOf(config, root, all) });
      const { edits } = plan;
      const manual = [...plan.manual, ...(version === undefined ? [] : pinsLeftBehind(targets, all, version))];
      const label = (file: string) => posix.join(base, file);
      // A run that was killed may have left temporary files beside those that it had finished, too.
      for (const target of write ? targets : []) {
        for (const { at } of readVersions(target).sites) removeLeftovers(join(root, target.dir, at.file));
      }
      const written = write === true && edits.length > 0;
      if (written) {
        const files = edits.map(({ file }) => label(file));
        context.signal?.throwIfAborted();
        try {
          applyEdits(edits, { cwd: root });
        } catch (error) {
          context.audit.record('write', { outcome: 'failed', files });
          throw error;
        }
        context.audit.record('write', { outcome: 'ok', files });
      }
      return {
        formatVersion: 1,
        packages: inside.filter((target) => readVersions(target).source).length,
        files: edits.map((edit) => ({ file: label(edit.file), lines: changedLines(edit) })),
        manual: manual.map((item) => ({ ...item, file: label(item.file) })),
        written,
      };
    } finally {
      await loaded.close();
    }
  });

function requireFolder(path: string, label: string): void {
  try {
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  } catch (cause) {
    throw new PlugproofError('unreadable', `${label}: ${reasonOf(cause)}`, { cause });
  }
  throw new PlugproofError('usage', `${label}: sync needs a folder`);
}
