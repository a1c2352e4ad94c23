import { type Context, installLocked, type Kept, openRunContext } from '@plugproof/engine/internal';
import type { LockEntry, Permit } from '@plugproof/policy/internal';
import { resolveSettings } from '../settings/settings.ts';

/** Puts a locked server in the store. No configuration is read: the entry alone says how. */
export async function installEntry(entry: LockEntry, permit: Permit, context: Context): Promise<Kept> {
  const { sandbox, network } = permit.workload;
  const settings = await resolveSettings(
    { config: false, sandbox: sandbox.backend, image: sandbox.image, allowHosts: network },
    context,
  );
  await using running = openRunContext({ workloads: [permit.workload] }, { targets: [] }, settings, context);
  return await installLocked(entry, permit, running);
}
