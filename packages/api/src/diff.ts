import type { Report } from '@plugproof/core';
import { diffReports, readIfSaved } from '@plugproof/engine/internal';
import { type CommonOptions, withContext } from './context.ts';
import { runGate } from './gate.ts';
import type { CheckOptions, LaunchOptions } from './settings/options.ts';
import { resolveSettings, withTarget } from './settings/settings.ts';

/** The launch options apply to each side that is a target. */
export interface DiffOptions
  extends Omit<LaunchOptions, 'targets' | 'command' | 'servers' | 'installed' | 'shard'>,
    Pick<CheckOptions, 'failOn'> {
  /** A JSON report, an evidence file, or a target to gate. */
  readonly old: string;
  readonly new: string;
}

/** What changed between two releases. It judges the changes only: a fault that both have does not fail it. */
export const diff = (options: DiffOptions & CommonOptions): Promise<Report> =>
  withContext('diff', options, async (context) => {
    const settings = await resolveSettings({ ...options, targets: [options.new] }, context);
    const gated = async (target: string) => (await runGate(withTarget(settings, target), context)).report;
    // Both files are read first, so that a damaged one is refused before anything starts.
    const [savedOld, savedNew] = [await readIfSaved(options.old, context), await readIfSaved(options.new, context)];
    const old = savedOld ?? (await gated(options.old));
    const next = savedNew ?? (await gated(options.new));
    const { failOn } = settings.judging;
    return diffReports(
      old,
      { ...next, tool: { name: 'plugproof', version: context.version }, failOn },
      settings.judging,
    );
  });
