import { statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { PlugproofError, reasonOf } from '@plugproof/core';
import { removeLeftovers } from '@plugproof/core/internal';
import { loadWithListings } from '@plugproof/engine/internal';
import type { Target } from '@plugproof/manifest-schema';
import { applyEdits, planSync, readVersions, type SyncPlan } from '@plugproof/metadata-sync';
import { changedLines, onlyPackage, requireReadable } from '@plugproof/metadata-sync/internal';
import semver from 'semver';
import { type CommonOptions, withContext } from './context.ts';

export interface SyncOptions {
  /** Default `.`. */
  readonly dir?: string;
  /** The version to move to. Default: each package's own. */
  readonly to?: string;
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
export const sync = ({ dir = '.', to, write, ...options }: SyncOptions & CommonOptions = {}): Promise<SyncResult> =>
  withContext('sync', options, async (context) => {
    const version = to === undefined ? undefined : exactVersion(to);
    const folder = resolve(context.cwd, dir);
    requireFolder(folder, dir);
    const loaded = await loadWithListings(folder, context);
    try {
      const { root = folder, label: base = dir } = loaded.sources[0] ?? {};
      const all: Target[] = [];
      for (const one of loaded.targets) all.push(await one.read());
      for (const target of all) requireReadable(target, base);
      const versioned = all.filter((target) => readVersions(target).source);
      const targets = version === undefined ? all : [onlyPackage(versioned, root, folder, dir)];
      const { edits, manual } = planSync(targets, { to: version });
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
        packages: versioned.length,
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

function exactVersion(text: string): string {
  const version = text.replace(/^v/, '');
  if (/^\d\S*$/.test(version) && semver.valid(version)) return version;
  throw new PlugproofError('usage', `--to needs one exact version, such as 1.2.0, not "${text}"`);
}
