import { PlugproofError, type Report } from '@plugproof/core';
import { mergeReports } from '@plugproof/policy/internal';
import { type CommonOptions, withContext } from './context.ts';
import { readReport } from './settings/saved-report.ts';

export interface ReportOptions {
  /** JSON reports or evidence files. */
  readonly files: readonly string[];
}

/** Merges saved reports into one. A shard that is missing makes it `incomplete`. */
export const report = (options: ReportOptions & CommonOptions): Promise<Report> =>
  withContext('report', options, async (context) => {
    const [first, ...rest] = options.files.map((file) => ({ file, report: readReport(file, context) }));
    if (!first) throw new PlugproofError('usage', 'report needs at least one file');
    return mergeReports([first, ...rest]);
  });
