import { areaOf, type RunReport } from '@plugproof/core';
import { decide } from '@plugproof/policy';
import { applyWaivers } from '@plugproof/policy/internal';
import { applyRules, loadLiveRules } from '@plugproof/rules';
import { observationGaps, trafficGaps } from '@plugproof/rules/internal';
import type { RunContext } from '../../run/context.ts';
import type { SessionRecord } from '../../run/processes.ts';
import type { JudgingSettings } from '../../settings.ts';
import type { Callable } from './calls.ts';
import { liveFacts, withSession } from './facts.ts';
import { NO_OBSERVATION } from './probe.ts';
import { unseenRequests } from './unseen.ts';

/** Adds to the report of `run` or `ask` what the servers did, judged by the same rules and waivers as in a gate. */
export async function judgeCalls(
  report: RunReport,
  sessions: ReadonlyMap<string, SessionRecord>,
  { permits, inspected }: Callable,
  { waivers, failOn }: JudgingSettings,
  context: RunContext,
): Promise<RunReport> {
  const rules = (await loadLiveRules()).filter(({ id }) => areaOf(id) === 'behaviour' || id === 'protocol/crashed');
  const judged = permits.flatMap(({ workload }) => {
    const session = sessions.get(workload.id);
    const own = inspected.find(({ found }) => found.path === workload.target);
    const sandbox = session?.exits[0]?.receipt;
    if (!session || !own || !sandbox) return [];
    const { name, target, mounts } = workload;
    // No protocol check is made during real calls, so of an observation there are only the tools.
    const observation = { ...NO_OBSERVATION, connected: true, tools: session.tools };
    const result = withSession({ ...session, observation, exits: [], placeholders: [] }, session);
    const facts = liveFacts(result, { workload, inspected: own }, context);
    const server = { name, sandbox, mounts: sandbox.verified ? mounts : undefined, behaviour: facts.behaviour };
    return {
      server,
      findings: applyRules(rules, facts, { ...own.scope, secrets: context.secrets }),
      gaps: [...observationGaps(server), ...trafficGaps(workload, server), ...unseenRequests(session.exits)].map(
        (gap) => ({
          ...gap,
          target,
          server: name,
        }),
      ),
    };
  });
  const { findings, waived } = applyWaivers(
    waivers,
    judged.flatMap((each) => each.findings),
  );
  const notChecked = judged.flatMap(({ gaps }) => gaps);
  const verdict = decide({ findings, notChecked, failOn, others: [report.verdict] });
  return { ...report, verdict, servers: judged.map(({ server }) => server), findings, waived, notChecked };
}
