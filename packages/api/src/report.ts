import { PlugproofError, type Report } from '@plugproof/core';
import { readReport } from '@plugproof/engine/internal';
import { mergeReports } from '@plugproof/policy/internal';
import { type CommonOptions, withContext } from './context.ts';

export interface ReportOptions {
  /** JSON reports or evidence files. */
  readonly files: readonly string[];
}

/** Merges saved reports into one. A shard that is missing makes it `incomplete`. */
export const report = (options: ReportOptions & CommonOptions): Promise<Report> =>
  withContext('report', options, async (context) => {
    const [first, ...rest] = await Promise.all(
      options.files.map(async (file) => ({ file, report: await readReport(file, context) })),
    );
    if (!first) throw new PlugproofError('usage', 'report needs at least one file');
    return mergeReports([first, ...rest]);
  });
