import type { Finding, NotChecked, ServerReport } from '@plugproof/core';
import { mapLaunch, spell } from '@plugproof/core/internal';
import type { WorkloadOutcome } from '@plugproof/policy/internal';
import { applyRules, estimateTokens, loadLiveRules, staticRules } from '@plugproof/rules';
import {
  countCalled,
  diagnose,
  failureOf,
  observationGaps,
  probeGaps,
  trafficGaps,
  unstartedEntry,
} from '@plugproof/rules/internal';
import type { Observation } from '@plugproof/runtime-probe';
import type { RunContext } from '../../run/context.ts';
import type { Attempt, Judging } from '../kind.ts';
import { liveFacts, withSession } from './facts.ts';
import type { ProbeResult } from './probe.ts';
import { serverOf } from './servers.ts';
import { unseenRequests } from './unseen.ts';

/** What is known of a server's run, before it is tied to the server. */
interface Judgement {
  readonly entry: Partial<ServerReport>;
  readonly findings?: readonly Finding[];
  readonly gaps?: readonly NotChecked[];
}

export async function judgeServer(
  attempt: Attempt<ProbeResult>,
  judging: Judging,
  context: RunContext,
): Promise<WorkloadOutcome> {
  const {
    workload: { name, target, launch },
    inspected,
  } = judging;
  const { entry, findings = [], gaps = [] } = await judgeAttempt(attempt, judging, context);
  const launched = (attempt.status === 'driven' && attempt.result.launch) || launch;
  const declared = { ...serverOf(judging.workload, inspected), launch: mapLaunch(launched, spell) };
  return {
    target,
    server: { ...unstartedEntry(declared, undefined, context.secrets), ...entry },
    findings,
    notChecked: gaps.map((gap) => ({ ...gap, target, server: name })),
    failure: entry.outcome === 'failed' ? failureOf(name, findings, inspected.findings) : undefined,
  };
}

async function judgeAttempt(attempt: Attempt<ProbeResult>, judging: Judging, context: RunContext): Promise<Judgement> {
  if (attempt.status === 'not-started') return notStarted(judging, attempt);
  if (attempt.status === 'broken') {
    const { workload, inspected } = judging;
    const rules = staticRules.filter(({ needs }) => needs.includes('failedInstall'));
    const facts = { target: inspected.target, server: serverOf(workload, inspected), failedInstall: attempt };
    const entry = { outcome: 'failed', reason: 'a clean install fails' } as const;
    return { entry, findings: applyRules(rules, facts, inspected.scope) };
  }
  const { observation, installed } = attempt.result;
  // The host carries on when a plugin's own install fails, so that matters only if the server then cannot start.
  const install = !observation.connected && installed.parts.find((part) => part.failedInstall)?.failedInstall;
  if (!install) return judgeProbe(withSession(attempt.result, judging.session), judging, context);
  return install.status === 'broken'
    ? judgeAttempt(install, judging, context)
    : notStarted(judging, { reason: install.reason });
}

/** A refusal has a verdict of its own. Anything else that kept a server from starting makes the gate incomplete. */
const notStarted = (
  { workload }: Judging,
  {
    reason,
    refused,
    code = 'server-not-started',
  }: Pick<NotChecked, 'code' | 'reason'> & { readonly refused?: boolean },
): Judgement => ({
  entry: { reason, refused },
  gaps: [{ code, what: `server ${workload.name}`, reason, area: 'protocol', required: !refused }],
});

async function judgeProbe(result: ProbeResult, judging: Judging, context: RunContext): Promise<Judgement> {
  const { workload, inspected, session } = judging;
  const { observation, servedAt, assumed, uncalled } = result;
  const facts = liveFacts(result, judging, context);
  const diagnosis = diagnose(facts);
  // What a server does as it gives up for want of a key or the network says nothing of how it speaks the protocol.
  // A 401 is different: what the probe found in its OAuth metadata keeps every user from signing in.
  const isRefusal = observation.failure?.kind === 'unauthorized' || observation.failure?.kind === 'rate-limited';
  const gaveUp = diagnosis?.cause === 'blocked' && facts.processes.length > 0 && !isRefusal;
  const probe = gaveUp ? { ...observation, violations: [] } : observation;
  const findings = applyRules(
    await loadLiveRules(),
    { ...facts, probe },
    { ...inspected.scope, secrets: context.secrets },
  );
  const sandbox = result.exits[0]?.receipt;
  const confinement = {
    assumed,
    sandbox,
    mounts: sandbox?.verified ? workload.mounts : undefined,
    behaviour: facts.behaviour,
  };
  if (diagnosis?.cause === 'blocked') {
    const { entry, gaps } = notStarted(judging, diagnosis);
    return { entry: { ...entry, ...confinement }, findings, gaps };
  }
  const toolsCalled = countCalled(observation, session?.called ?? []);
  const entry = { ...describeObservation(observation), toolsCalled, ...confinement };
  const gaps = [...trafficGaps(workload, entry)];
  if (entry.outcome === 'probed')
    gaps.push(...probeGaps({ ...workload, uncalled }, entry, session?.called ?? []), ...observationGaps(entry));
  if (entry.outcome === 'probed') gaps.push(...unseenRequests([result.exits[0], session?.exits.at(-1)]));
  if (servedAt) {
    const reason = `it served HTTP at ${servedAt}, and was probed there; if an argument selects stdio, pass it with --arg`;
    gaps.push({ code: 'transport', area: 'protocol', what: 'stdio', reason });
  }
  return { entry, findings, gaps };
}

function describeObservation(observation: Observation) {
  const { connected, failure, transport, serverInfo, instructions, protocolVersions } = observation;
  const { prompts, resources, resourceTemplates, scorecard } = observation;
  const tools = observation.tools.map((tool) => ({ ...tool, tokens: estimateTokens(tool) }));
  return {
    outcome: connected && !failure ? 'probed' : 'failed',
    reason: failure?.message,
    transport,
    serverInfo,
    instructions,
    protocolVersions,
    tools,
    tokens: tools.reduce((sum, { tokens }) => sum + tokens, 0),
    prompts,
    resources,
    resourceTemplates,
    scorecard,
    calls: observation.calls.map(({ kind, name, status, reason, code }) => ({ kind, name, status, reason, code })),
    changedTools: observation.changedTools,
  } satisfies Partial<ServerReport>;
}
