import { type JsonObject, type Prompt, type Resource, redact, redactDeep } from '@plugproof/core';
import type { CallRecords } from './checks/calls.ts';
import { argumentsOf } from './checks/features.ts';
import type { Lists } from './checks/lists.ts';
import { examine } from './examine.ts';
import type { Ledger } from './ledger.ts';
import { interruption, Run } from './run.ts';
import { loadValidators } from './schema/errors.ts';
import { scorecard, violations } from './scorecard.ts';
import { erasOf } from './session/open.ts';
import { named } from './session/paging.ts';
import type { Session } from './session/session.ts';
import type { Endpoint, Failure, Observation, ProbeOptions } from './types.ts';
import { stringOf } from './values.ts';

/** Speaks to a server in each era that it offers, and records what it saw. A faulty server never makes it throw. */
export async function probe(endpoint: Endpoint, options: ProbeOptions = {}): Promise<Observation> {
  const run = new Run(endpoint, options);
  const ledgers: Ledger[] = [];
  const sessions: Session[] = [];
  const lists: Lists[] = [];
  const calls: CallRecords = [];
  let failure: Failure | undefined;
  // The validators load while the server starts. If that fails, it fails again where they are used.
  run.onFirstRequest = () => void loadValidators().catch(() => {});
  try {
    for await (const era of erasOf(endpoint, run, ledgers)) {
      const listed: Lists = { tools: [], prompts: [], resources: [], resourceTemplates: [] };
      sessions.push(era.session);
      lists.push(listed);
      if (!(await examine(era, listed, calls))) break;
      run.phase = 'listing';
    }
  } catch (error) {
    const { kind, message, connection } = interruption(error);
    failure = { kind, phase: run.phase, message, connection };
    const [first] = ledgers;
    // What a server prints instead of starting is a part of that failure, not a second fault.
    if (sessions.length === 0 && kind !== 'protocol' && first?.printed.size) {
      first.withdraw('stdout-pollution');
      failure = { ...failure, stdout: [...first.printed] };
    }
  } finally {
    await run.close();
  }

  const instructions = sessions.map(({ greeting }) => greeting.instructions).find((text) => typeof text === 'string');
  const observation: Omit<Observation, 'scorecard'> = {
    connected: sessions.length > 0,
    failure: failure ?? run.endings.find(({ inCall }) => inCall === 'fatal'),
    ...(run.endings.length > 0 && { endings: run.endings }),
    transport: run.transport,
    protocolVersions: sessions.map(({ version }) => version),
    serverInfo: sessions[0]?.serverInfo,
    instructions,
    startupMs: run.startupMs,
    stderrBytes: run.stderrBytes,
    tools: named(union(lists, 'tools', 'name')),
    ...(run.changedTools.length > 0 && { changedTools: run.changedTools }),
    prompts: named(union(lists, 'prompts', 'name')).map(toPrompt),
    resources: union(lists, 'resources', 'uri').flatMap((item) => toResource(item, item.uri)),
    resourceTemplates: union(lists, 'resourceTemplates', 'uriTemplate').flatMap((item) =>
      toResource(item, item.uriTemplate),
    ),
    calls,
    violations: violations(ledgers),
  };
  // Of the scorecard, only a reason can hold a server's words.
  const rows = scorecard(ledgers, run, failure).map(({ reason, ...row }) =>
    reason ? { ...row, reason: redact(reason, run.secrets) } : row,
  );
  return { ...redactDeep(observation, run.secrets), scorecard: rows };
}

/** The first era's list, and whatever only a later era has. */
function union([first, ...later]: readonly Lists[], list: keyof Lists, key: string): JsonObject[] {
  const known = new Set(first?.[list].map((item) => item[key]));
  return [...(first?.[list] ?? []), ...later.flatMap((era) => era[list].filter((item) => !known.has(item[key])))];
}

const toPrompt = (prompt: JsonObject & { name: string }): Prompt => ({
  name: prompt.name,
  description: stringOf(prompt.description),
  arguments: named(argumentsOf(prompt)).map(({ name, description, required }) => ({
    name,
    description: stringOf(description),
    required: required === true,
  })),
});

const toResource = ({ name, description, mimeType }: JsonObject, uri: unknown): Resource[] =>
  typeof uri === 'string'
    ? [{ uri, name: stringOf(name), description: stringOf(description), mimeType: stringOf(mimeType) }]
    : [];
