import { HOST_IDS, HOST_NAMES, type HostId, SEVERITIES, type Severity, type Tool } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { HOSTS, type ToolHandling, type ToolLimits } from '@plugproof/manifest-schema/internal';
import type { Facts } from '../facts.ts';
import type { Hit } from '../rule.ts';
import { someOf } from './words.ts';

type LiveFacts = Pick<Facts, 'target' | 'server' | 'probe'>;
export const NEEDS = ['target', 'server', 'probe'] as const;

interface HostLimitCheck<Key extends keyof ToolLimits> {
  readonly fact: Key;
  /** What is at fault for this host: tools' names, each with the part concerned where there is one. */
  find(behaviour: NonNullable<ToolLimits[Key]>, host: HostId): readonly string[];
  message(found: readonly string[]): string;
  /** For a host that copes. Default `note`. */
  readonly least?: Severity;
  /** Default `error`. */
  readonly most?: Severity;
}

/**
 * One hit for one kind of fault, however many tools and hosts it touches. It is an error only when a host that the
 * package is meant for is confirmed to lose a tool, and a note when only other hosts mind.
 */
export function hostLimitHits<Key extends keyof ToolLimits>(
  { target, server }: LiveFacts,
  limit: HostLimitCheck<Key>,
): Hit[] {
  const { least = 'note', most = 'error' } = limit;
  const targeted = target.hosts.filter((host) => server.hosts.length === 0 || server.hosts.includes(host));
  const affected = HOST_IDS.flatMap((host) => {
    const behaviour = HOSTS[host].tools[limit.fact];
    const found = behaviour ? limit.find(behaviour, host) : [];
    if (!behaviour || found.length === 0) return [];
    const { drops, confirmed }: ToolHandling = behaviour;
    let severity: Severity = drops ? 'warning' : least;
    if (targeted.includes(host) && drops && confirmed) severity = most;
    else if (targeted.length > 0 && !targeted.includes(host)) severity = 'note';
    return [{ host, found, severity, behaviour: behaviour as ToolHandling }];
  });
  const severity = SEVERITIES.find((level) => affected.some((one) => one.severity === level));
  if (!severity) return [];
  const deciding = affected.filter((one) => one.severity === severity);
  const losing = affected.filter(({ behaviour }) => behaviour.drops);
  return [
    {
      message: limit.message([...new Set(deciding.flatMap(({ found }) => found))]),
      severity,
      at: server.at,
      hosts: (losing.length > 0 ? losing : affected).map(({ host }) => host),
      effect: losing.length > 0 ? 'skip' : undefined,
      detail: affected.map(({ host, behaviour }) => `${HOST_NAMES[host]} ${behaviour.does} (${behaviour.seen})`),
    },
  ];
}

/** The hit for tools that have something which is at fault in the same way for every host that minds it. */
export const toolHits = (facts: LiveFacts, fact: keyof ToolLimits, what: string, found: readonly string[]): Hit[] =>
  hostLimitHits(facts, { fact, find: () => found, message: toolsWith(what) });

/** `2 tools have WHAT: a, b`. */
export const toolsWith =
  (what: string) =>
  (found: readonly string[]): string =>
    `${plural(found.length, 'tool has', 'tools have')} ${what}: ${someOf(found)}`;

/** The tools in which `part` finds something, as `name (part)`. */
export const toolsWhere = (tools: readonly Tool[], part: (tool: Tool) => string | undefined): string[] =>
  tools.flatMap((tool) => {
    const found = part(tool);
    return found === undefined ? [] : [`${tool.name} (${found})`];
  });
