import type { RunReport } from '@plugproof/core';
import {
  admitPlan,
  auditAdmission,
  type Context,
  callServers,
  inspectTargets,
  judgeCalls,
  openRunContext,
  planTargets,
  requireAdmitted,
  resolveTargets,
  type Settings,
  withInstallScripts,
} from '@plugproof/engine/internal';
import type { Servers, UpstreamRoute } from '@plugproof/runner';

/**
 * Plans and admits as `gate` does, so that one approval serves both, and lets `work` call the servers. What they did
 * is then judged, and added to its report. `use` names the servers that will be opened; the others need no approval.
 */
export async function makeCalls<Result extends { readonly report?: RunReport }>(
  settings: Settings,
  context: Context,
  use: readonly string[] | undefined,
  work: (servers: Servers) => Promise<Result>,
  upstream?: readonly UpstreamRoute[],
): Promise<Result> {
  await using resolved = await resolveTargets(settings.targets, context);
  const inspected = await inspectTargets(resolved, settings.judging, context);
  const { plan, skipped } = planTargets(inspected, settings.launch, context);
  await using running = openRunContext(plan, resolved, settings, context, [{ request: { upstream } }]);
  const admission = await admitPlan(plan, running, {
    inUse: ({ kind, name }) => kind === 'server' && (use?.includes(name) ?? true),
  });
  auditAdmission(admission, running);
  requireAdmitted(admission);
  const callable = { permits: admission.permits, skipped, inspected };
  const { result, sessions } = await callServers(callable, running, work);
  if (!result.report) return result;
  await running.traffic.save();
  const report = await judgeCalls(result.report, sessions, callable, settings.judging, running);
  return { ...result, report: await withInstallScripts(report, callable, settings.judging, running) };
}
