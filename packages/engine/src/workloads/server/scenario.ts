import { usage } from '@plugproof/core/internal';
import type { Request } from '@plugproof/runner';
import type { Context } from '../../context.ts';
import type { Inspected } from '../../inspect/inspect.ts';
import type { RunContext } from '../../run/context.ts';
import { checkHookSteps, withHookSteps } from '../hook/steps.ts';
import { type Callable, callServers } from './calls.ts';
import { readRequest, runnerOptions } from './request-file.ts';

/** A request that a gate runs as an end-to-end test. */
export interface Scenario {
  readonly file: string;
  readonly request: Request;
}

export const loadScenario = async (file: string, context: Context): Promise<Scenario> => ({
  file,
  request: await readRequest(file, context),
});

/** Refuses a request that names a server which the targets do not have. */
export function checkScenario({ file, request }: Scenario, inspected: readonly Inspected[]): void {
  const names = [...new Set(inspected.flatMap(({ target }) => target.servers.map(({ name }) => name)))];
  const unknown = request.gather.find(({ server }) => server !== undefined && !names.includes(server));
  if (unknown) throw usage(`${file}: there is no server "${unknown.server}"; there is ${names.join(', ') || 'none'}`);
  checkHookSteps(file, request, inspected);
}

export async function runScenario({ request }: Scenario, callable: Callable, context: RunContext) {
  const { runCalls } = await import('@plugproof/runner/internal');
  const calls = await callServers(callable, context, async (servers) => {
    const report = await runCalls(request, servers, runnerOptions(context));
    if (request.report?.file === undefined) return report;
    return {
      ...report,
      notes: [...report.notes, "report.file is not written: a scenario goes into the gate's own report."],
    };
  });
  return withHookSteps(calls, request, callable, context);
}
