import { availableParallelism, loadavg } from 'node:os';
import { combineBehaviour, spell } from '@plugproof/core/internal';
import type { Workload } from '@plugproof/policy/internal';
import type { Facts } from '@plugproof/rules';
import { quotesMadeUpValue } from '@plugproof/rules/internal';
import { forTarget } from '../../per-target.ts';
import type { RunContext } from '../../run/context.ts';
import type { SessionRecord } from '../../run/processes.ts';
import type { Judging } from '../kind.ts';
import type { ProbeResult } from './probe.ts';
import { configEntryOf, serverOf } from './servers.ts';

/** What the rules about a running server are given. */
export function liveFacts(result: ProbeResult, { workload, inspected }: Judging, { launch }: RunContext) {
  const { installed, observation, exits, listening = [], printed, unmetNode, untried, mishaps } = result;
  const server = serverOf(workload, inspected);
  const madeUp = [...new Set([...result.placeholders, ...typedPlaceholders(workload)])];
  const container = workload.command?.container;
  const network = exits[0]?.receipt.network;
  return {
    target: inspected.target,
    server,
    mishaps,
    probe: observation,
    processes: exits.map(({ receipt, ...exit }) => ({ ...exit, limits: receipt.limits })),
    behaviour: exits.length > 0 ? combineBehaviour(exits.map(({ behaviour }) => behaviour)) : undefined,
    permissions: configEntryOf(workload, inspected)?.permissions ?? forTarget(launch, workload.target).permissions,
    installed: installed.parts.flatMap(({ packages = [] }) =>
      packages.map(({ name, version }) => ({ name, version, own: false, optional: false })),
    ),
    circumstances: {
      viaBin: spell(installed.program ?? []).includes('/.bin/'),
      skippedScripts: installed.parts.flatMap((part) => part.skippedScripts),
      madeUp,
      madeUpArguments: hasMadeUpArguments(result.launch ?? workload.launch),
      given: Object.keys(workload.values).filter((name) => !madeUp.includes(name)),
      credentialsSent: workload.launch.kind === 'remote' && workload.secrets.length > 0,
      listening,
      busy: (loadavg()[0] ?? 0) > 2 * availableParallelism(),
      printed,
      unmetNode,
      untried,
      image: container && { withheld: container.withheld.map(spell) },
      fixedArguments:
        !['npm', 'python', 'oci', 'command'].includes(server.format) && inspected.found.kind === 'package',
      offline: network === 'none' || network === 'allow-list',
    },
  } satisfies Partial<Facts>;
}

/** A made-up value is still one when the user types it, as in the flags that repeat a run. */
export const typedPlaceholders = ({ values }: Workload): string[] =>
  Object.keys(values).filter((name) => quotesMadeUpValue(spell(values[name] ?? [])));

export const hasMadeUpArguments = (launch: Workload['launch']): boolean =>
  launch.kind !== 'remote' && launch.args.some((word) => quotesMadeUpValue(spell(word)));

/** Adds what the same server did during a request's calls. A crash there is a crash like one under the probe. */
export function withSession(result: ProbeResult, session: SessionRecord | undefined): ProbeResult {
  if (!session) return result;
  const { observation } = result;
  const exits = [...result.exits, ...session.exits];
  const tool = session.called.at(-1);
  const crash = {
    kind: 'exited',
    phase: tool === undefined ? 'listing' : `tool:${tool}`,
    message: "it ended during a request's calls",
    connection: exits.length - 1,
  } as const;
  return {
    ...result,
    exits,
    observation: session.crashed ? { ...observation, failure: observation.failure ?? crash } : observation,
  };
}
