import type { Request } from '@plugproof/runner';
import type { RunResult } from './calls/destinations.ts';
import { CONFIG_FILE } from './config.ts';
import { type CommonOptions, withContext } from './context.ts';
import type { LaunchOptions } from './options.ts';
import type { OutputOptions } from './outputs.ts';

export interface RunOptions extends CommonOptions, LaunchOptions, OutputOptions {
  /** A JSON or YAML file, or the request itself. */
  readonly request: string | Request;
}

/** Makes a request's calls, through the same plan, sandbox and log as `gate`, and writes its reports. */
export const run = (options: RunOptions): Promise<RunResult> =>
  withContext('run', options, async (context) => {
    const { parseRequest, runRequest } = await import('@plugproof/runner');
    const { deliver, destinationsOf } = await import('./calls/destinations.ts');
    const { readRequest, runnerOptions } = await import('./scenario.ts');
    const { withSessions } = await import('./sessions.ts');

    const file = typeof options.request === 'string' ? options.request : undefined;
    const request = await (file === undefined
      ? parseRequest(JSON.stringify(options.request))
      : readRequest(file, context));
    const destinations = destinationsOf(options, request.report ?? {}, [file, options.config || CONFIG_FILE], context);
    const named = request.gather.flatMap(({ server }) => server ?? []);
    const use = named.length === request.gather.length ? named : undefined;
    const written = destinations.files.map(({ path }) => path);
    const report = await withSessions({ ...options, use, written }, context, (sessions) =>
      runRequest(request, sessions, runnerOptions(context)),
    );
    return deliver(report, destinations, context);
  });
