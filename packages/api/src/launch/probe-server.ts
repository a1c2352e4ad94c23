import {
  type Behaviour,
  type Finding,
  mapStrings,
  type NotChecked,
  PlugproofError,
  redact,
  type ServerReport,
} from '@plugproof/core';
import type { Admitted, ServerPlan } from '@plugproof/policy';
import { applyRules, blockedStart, estimateTokens, type Facts, loadLiveRules, staticRules } from '@plugproof/rules';
import { unstarted } from '../job/unstarted.ts';
import { gapsOf } from './gaps.ts';
import { observe, type Seen } from './observe.ts';
import type { Planned } from './planning.ts';
import type { Wanted } from './requests.ts';
import { concealedBy, startServer } from './start.ts';

export interface ServerResult {
  readonly report: ServerReport;
  readonly findings: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
}

/** A server that was asked for and could not be checked. */
export function notStarted(
  { examined, server, request }: Wanted,
  reason: string,
  more: Partial<ServerReport> = {},
): ServerResult {
  const gap = {
    what: `server ${server.name}`,
    reason,
    target: examined.found.path,
    server: server.name,
    area: 'protocol',
  } as const;
  return {
    report: { ...unstarted(request, reason), ...more },
    findings: [],
    notChecked: [{ ...gap, required: !more.refused }],
  };
}

export async function probeServer(admitted: Admitted, wanted: Wanted, planned: Planned): Promise<ServerResult> {
  const { progress, audit, signal } = planned.job.context;
  const { name, target } = admitted.server;
  const secrets = concealedBy(planned);
  try {
    const started = await startServer(admitted, wanted, planned);
    if (started.status === 'unsupported') return notStarted(wanted, started.reason);
    if (started.status === 'broken') return failedInstall(wanted, started);
    progress({ type: 'step', target, server: name, message: 'probing' });
    const seen = await observe(started, { admitted, wanted, planned });
    signal?.throwIfAborted();
    // The host carries on when a plugin's own install fails, so that matters only if the server then cannot start.
    const install = seen.observation.connected
      ? undefined
      : started.ready?.parts.find((part) => part.failedInstall)?.failedInstall;
    if (install)
      return install.status === 'broken' ? failedInstall(wanted, install) : notStarted(wanted, install.reason);
    return await judge(admitted.server, wanted, planned, seen);
  } catch (error) {
    if (!(error instanceof PlugproofError) || (error.code !== 'unavailable' && error.code !== 'refused')) throw error;
    const reason = redact([error.message, error.hint].filter(Boolean).join('. '), secrets);
    if (error.code === 'refused') audit.record('refusal', { outcome: 'failed', target, server: name, reason });
    return notStarted(wanted, reason, error.code === 'refused' ? { refused: true } : {});
  }
}

function failedInstall({ examined, server, request }: Wanted, failure: Facts['failedInstall']): ServerResult {
  const rules = staticRules.filter(({ needs }) => needs.includes('failedInstall'));
  const findings = applyRules(rules, { target: examined.target, server, failedInstall: failure }, examined.scope);
  return { report: { ...unstarted(request, 'a clean install fails'), outcome: 'failed' }, findings, notChecked: [] };
}

async function judge(
  plan: ServerPlan,
  wanted: Wanted,
  planned: Planned,
  { started, listening = [], servedAt, ...raw }: Seen,
): Promise<ServerResult> {
  const { examined, server, entry, request } = wanted;
  const secrets = concealedBy(planned);
  const { observation, ended } = mapStrings(raw, (text) => redact(started.portable(text), secrets));
  const sandbox = started.first()?.receipt;
  const facts = {
    target: examined.target,
    server,
    probe: observation,
    processes: ended.map(({ receipt, ...process }) => ({ ...process, limits: receipt.limits })),
    behaviour: ended.length > 0 ? combine(ended.map((process) => process.behaviour)) : undefined,
    permissions: entry?.permissions ?? planned.job.config.value.permissions,
    circumstances: {
      viaBin: started.ready?.command.includes('/.bin/') ?? false,
      skippedScripts: started.ready?.parts.flatMap((part) => part.skippedScripts) ?? [],
      madeUp: started.madeUp,
      given: Object.keys(plan.values),
      credentialsSent: plan.launch.kind === 'remote' && plan.secrets.length > 0,
      listening,
      offline: sandbox?.network === 'none' || sandbox?.network === 'allow-list',
    },
  };
  const blocked = blockedStart(facts);
  const findings = applyRules(await loadLiveRules(), facts, { ...examined.scope, secrets });
  if (blocked) return { ...notStarted(wanted, blocked, { sandbox, behaviour: facts.behaviour }), findings };
  const {
    connected,
    failure,
    transport,
    serverInfo,
    instructions,
    protocolVersions,
    prompts,
    resources,
    resourceTemplates,
    scorecard,
  } = observation;
  const tools = observation.tools.map((tool) => ({ ...tool, tokens: estimateTokens(tool) }));
  const report: ServerReport = {
    ...unstarted(request, ''),
    outcome: connected && !failure ? 'probed' : 'failed',
    reason: failure?.message,
    transport,
    sandbox,
    serverInfo,
    instructions,
    protocolVersions,
    tools,
    tokens: tools.reduce((sum, { tokens }) => sum + tokens, 0),
    prompts,
    resources,
    resourceTemplates,
    scorecard,
    calls: observation.calls.map(({ kind, name, status, reason }) => ({ kind, name, status, reason })),
    behaviour: facts.behaviour,
  };
  return { report, findings, notChecked: gapsOf(plan, report, servedAt) };
}

/** The processes of one server, as one record. A channel counts as observed only if it was in all of them. */
function combine(all: readonly Behaviour[]): Behaviour {
  const union = <T>(pick: (behaviour: Behaviour) => readonly T[]): T[] => [
    ...new Map(all.flatMap(pick).map((item) => [JSON.stringify(item), item])).values(),
  ];
  const channel = (name: keyof Behaviour['channels']) => {
    const [only, ...others] = new Set(all.map(({ channels }) => channels[name]));
    return only && others.length === 0 ? only : 'partial';
  };
  return {
    channels: {
      network: channel('network'),
      writes: channel('writes'),
      programs: channel('programs'),
      credentials: channel('credentials'),
    },
    network: union(({ network }) => network),
    writes: union(({ writes }) => writes),
    programs: union(({ programs }) => programs),
    credentials: union(({ credentials }) => credentials),
    leaks: union(({ leaks }) => leaks),
    truncated: all.some(({ truncated }) => truncated),
  };
}
