import type { Report } from '@plugproof/core';
import { type CommonOptions, withContext } from './context.ts';
import { type Concluded, concludeJob, concludeTarget } from './job/conclude.ts';
import { examineAll } from './job/examine.ts';
import { withJob } from './job/job.ts';
import { startNothing } from './job/unstarted.ts';
import type { CheckOptions } from './options.ts';

export const check = (options: CheckOptions & CommonOptions = {}): Promise<Report> =>
  withContext('check', options, (context) =>
    withJob(options, context, async (job) => {
      const targets: Concluded[] = [];
      for await (const examined of examineAll(job)) {
        targets.push(concludeTarget(examined, startNothing(examined, 'check starts nothing; gate does'), job));
      }
      return concludeJob(job, targets, { command: 'check' });
    }),
  );
