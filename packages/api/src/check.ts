import type { Report } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import {
  concludeReport,
  concludeUnrun,
  forTarget,
  inspectEach,
  loadEntryJudge,
  resolveTargets,
} from '@plugproof/engine/internal';
import { type CommonOptions, withContext } from './context.ts';
import { type CheckOptions, nothingToCompare } from './settings/options.ts';
import { resolveSettings } from './settings/settings.ts';

export interface FixOptions {
  /** Makes the fixes that are certain, and then checks. Every target must be a folder. */
  readonly fix?: boolean;
  /** With `fix`: the report's `fixes` say what would change, and its findings are those of the unchanged files. */
  readonly dryRun?: boolean;
}

export interface LockedOptions {
  /** Fails each server of a host's configuration or a plugin that is not served from the lock. */
  readonly locked?: boolean;
  /** With `locked`. Default: `plugproof.lock` in `cwd`. */
  readonly lock?: string;
}

export const check = (options: CheckOptions & FixOptions & LockedOptions & CommonOptions = {}): Promise<Report> =>
  withContext('check', options, async (context) => {
    const { fix, dryRun = false, locked, lock, only, installed } = options;
    if (dryRun && !fix) throw usage('--dry-run needs --fix');
    if (fix && options.asVersion !== undefined) throw usage('--fix changes files, and --as-version judges others');
    if (options.failOn === 'change') throw nothingToCompare();
    if (lock !== undefined && !locked) throw usage('--lock needs --locked');
    if (locked && only && !only.includes('security'))
      throw usage('--locked reports in the area security, which this --only leaves out');
    const settings = await resolveSettings(options, context);
    const entries = await loadEntryJudge({ deny: settings.launch.policy.deny, locked, lock, installed }, context);
    const fixes = fix ? await (await import('./fix.ts')).fixTargets(settings, dryRun, context) : undefined;
    await using resolved = await resolveTargets(settings.targets, context);
    const targets = await inspectEach(resolved, settings.judging, context, (inspected) =>
      concludeUnrun(
        entries?.judge(inspected) ?? inspected,
        'check starts nothing; gate does',
        forTarget(settings.judging, inspected.found.path),
      ),
    );
    // One shard's share may well hold none.
    if (!installed && !options.shard) entries?.requireHostFile();
    const report = await concludeReport({ command: 'check', targets }, resolved, settings, context);
    return fixes ? { ...report, fixes } : report;
  });
