import { isSecretName } from '@plugproof/core';
import type { ProcessBehaviour } from '@plugproof/core/internal';
import { quotesMadeUpValue } from '@plugproof/rules/internal';
import type { Command } from '@plugproof/sandbox-launch';
import type { Marker } from './types.ts';

/** The secrets and the made-up keys among a command's variables and flags. */
export function markersOfCommand({ env = {}, args = [] }: Pick<Command, 'env' | 'args'>, secrets: readonly string[]) {
  const flags = args.map((arg, index) => {
    const [, flag, value] = /^(--?[\w.-]+)=(.*)$/s.exec(arg) ?? [];
    return [flag ?? /^--?[\w.-]+$/.exec(args[index - 1] ?? '')?.[0] ?? '', value ?? arg] as const;
  });
  return [...Object.entries(env), ...flags].flatMap(([name, text]): Marker[] => {
    if (quotesMadeUpValue(text)) return isSecretName(name) ? [{ kind: 'made-up-key', name, text }] : [];
    return name && secrets.includes(text) ? [{ kind: 'secret', name, text }] : [];
  });
}

/** Looking a name up is enough to send it out, so secrets are sought in every name, and not only in those of requests. */
export async function withSecretLeaks(behaviour: ProcessBehaviour, all: readonly Marker[]): Promise<ProcessBehaviour> {
  const secrets = all.filter(({ kind }) => kind === 'secret');
  if (secrets.length === 0 || behaviour.network.length === 0) return behaviour;
  const { markersInHost } = await import('./markers.ts');
  const leaks = behaviour.network.flatMap(({ host, phase }) =>
    markersInHost(host, secrets).map(({ name }) => ({ path: name, kind: 'secret', via: 'host-name', phase }) as const),
  );
  return { ...behaviour, leaks: [...behaviour.leaks, ...leaks] };
}
