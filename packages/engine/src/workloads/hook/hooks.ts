import type { HostId } from '@plugproof/core';
import type { Hook } from '@plugproof/manifest-schema';
import { executedHooks, HOSTS, type HookContract } from '@plugproof/manifest-schema/internal';
import type { Workload } from '@plugproof/policy/internal';
import type { Inspected } from '../../inspect/inspect.ts';

/** One hook, and one of the hosts that load it. */
export interface HostedHook {
  readonly hook: Hook;
  readonly host: HostId;
}

const known = new WeakMap<Inspected, ReadonlyMap<string, HostedHook>>();

/** A target's hooks by the id of their workload. */
export function hooksById(inspected: Inspected): ReadonlyMap<string, HostedHook> {
  const entries = () =>
    executedHooks(inspected.target).flatMap((hook, index) =>
      hook.hosts.map((host) => [JSON.stringify(['hook', inspected.found.path, host, index]), { hook, host }] as const),
    );
  const hooks = known.get(inspected) ?? new Map(entries());
  known.set(inspected, hooks);
  return hooks;
}

export function hookOf({ id }: Workload, inspected: Inspected): HostedHook & { readonly contract: HookContract } {
  const found = hooksById(inspected).get(id);
  const contract = found && HOSTS[found.host].hooks;
  if (!found || !contract) throw new Error(`the plan has a hook that its target lacks: ${id}`);
  return { ...found, contract };
}
