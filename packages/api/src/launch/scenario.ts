import { PlugproofError, type RunReport } from '@plugproof/core';
import type { Admission } from '@plugproof/policy';
import type { Context } from '../context.ts';
import type { Planned } from './planning.ts';

export interface Scenario {
  /** The tools of a server that the request names. */
  named(server: string): readonly string[];
  /** Refuses a request that names a server which the targets do not have. */
  checkServers(planned: Planned): void;
  run(planned: Planned, admission: Admission): Promise<RunReport>;
}

export async function loadScenario(
  { scenario, run }: { readonly scenario?: string; readonly run?: boolean },
  context: Context,
): Promise<Scenario | undefined> {
  if (scenario === undefined) return undefined;
  if (run === false) throw new PlugproofError('usage', '--scenario and --no-run contradict each other');
  const [{ readRequest, runScenario }, { useSessions }] = await Promise.all([
    import('../scenario.ts'),
    import('../sessions.ts'),
  ]);
  const request = await readRequest(scenario, context);
  return {
    named: (server) =>
      [...new Set(request.gather.filter((step) => (step.server ?? server) === server).map(({ tool }) => tool))].sort(),
    checkServers({ examined }) {
      const names = examined.flatMap(({ target }) => target.servers.map(({ name }) => name));
      const unknown = request.gather.find(({ server }) => server !== undefined && !names.includes(server));
      if (unknown) {
        throw new PlugproofError(
          'usage',
          `${scenario}: there is no server "${unknown.server}"; there is ${[...new Set(names)].join(', ') || 'none'}`,
        );
      }
    },
    run: (planned, admission) => useSessions(planned, admission, (sessions) => runScenario(request, sessions, context)),
  };
}
