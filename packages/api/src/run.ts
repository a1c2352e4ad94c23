import { readRequest, runnerOptions } from '@plugproof/engine/internal';
import { parseRequest, type Request, runRequest } from '@plugproof/runner';
import { makeCalls } from './calls.ts';
import { type CommonOptions, withContext } from './context.ts';
import type { OutputOptions } from './outputs.ts';
import { destinationsOf, type RunResult, writeRun } from './run-outputs.ts';
import { CONFIG_FILE } from './settings/config.ts';
import type { LaunchOptions } from './settings/options.ts';
import { resolveSettings } from './settings/settings.ts';

export interface RunOptions extends CommonOptions, LaunchOptions, OutputOptions {
  /** A JSON or YAML file, or the request itself. */
  readonly request: string | Request;
}

/** Makes a request's calls, through the same plan, sandbox and log as `gate`, and writes its reports. */
export const run = (options: RunOptions): Promise<RunResult> =>
  withContext('run', options, async (context) => {
    const file = typeof options.request === 'string' ? options.request : undefined;
    const request = await (file === undefined
      ? parseRequest(JSON.stringify(options.request))
      : readRequest(file, context));
    const destinations = destinationsOf(options, request.report ?? {}, [file, options.config || CONFIG_FILE], context);
    const named = request.gather.flatMap(({ server }) => server ?? []);
    const use = named.length === request.gather.length ? named : undefined;
    const written = destinations.files.map(({ path }) => path);
    const settings = await resolveSettings({ ...options, written }, context);
    const { report } = await makeCalls(
      settings,
      context,
      use,
      async (servers) => ({
        report: await runRequest(request, servers, runnerOptions(context)),
      }),
      request.upstream,
    );
    return writeRun(report, destinations, context);
  });
