import type { Report } from '@plugproof/core';
import { createSieve } from '@plugproof/policy';
import { loadConfig } from './config.ts';
import { type CommonOptions, withContext } from './context.ts';
import { type CheckOptions, type LaunchOptions, validateOptions } from './options.ts';

/** The launch options apply to each side that is a target. */
export interface DiffOptions
  extends Omit<LaunchOptions, 'targets' | 'command' | 'servers' | 'serves' | 'installed' | 'shard'>,
    Pick<CheckOptions, 'failOn'> {
  /** A JSON report, an evidence file, or a target to gate. */
  readonly old: string;
  readonly new: string;
}

/** What changed between two releases. It judges the changes only: a fault that both have does not fail it. */
export const diff = (options: DiffOptions & CommonOptions): Promise<Report> =>
  withContext('diff', options, async (context) => {
    validateOptions(options);
    const [{ compareReports }, { isSavedReport, readReport }] = await Promise.all([
      import('./compare.ts'),
      import('./saved-report.ts'),
    ]);
    const config = (await loadConfig(options, context)).value;
    const saved = (argument: string) => (isSavedReport(argument, context) ? readReport(argument, context) : undefined);
    const gated = async (target: string) =>
      (await import('./gate.ts')).gate({ ...options, audit: context.audit, targets: [target] });
    // Both files are read first, so that a damaged one is refused before anything starts.
    const [savedOld, savedNew] = [saved(options.old), saved(options.new)];
    const old = savedOld ?? (await gated(options.old));
    const next = savedNew ?? (await gated(options.new));
    const { sift } = createSieve({ ...config, today: context.now().toISOString().slice(0, 10) });
    return compareReports(
      old,
      { ...next, failOn: options.failOn ?? config.failOn ?? 'error' },
      { sift, changesOnly: true },
    );
  });
