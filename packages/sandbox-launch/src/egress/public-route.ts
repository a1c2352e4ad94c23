import type { LaunchAttempt } from '../backends/backend.ts';
import type { UserIdentity } from '../linux/identity.ts';
import { startInNetwork } from '../linux/join-network.ts';
import { localRange, SEND_ORDERS } from '../linux/netlink.ts';
import type { TrackedProcess } from '../linux/proc.ts';

/** The start of addresses that no check takes for private. They are only ever used inside a sandbox's own network. */
export const PUBLIC_PREFIX = '11.77';

/** Makes those addresses local in the network of `owner`, and says whether that worked. */
export async function routePublicPrefix(
  owner: TrackedProcess,
  identity: UserIdentity,
  { cleanup }: LaunchAttempt,
): Promise<boolean> {
  const route = localRange(`${PUBLIC_PREFIX}.0.0`.split('.').map(Number), 16);
  const child = startInNetwork(`${SEND_ORDERS} exit !order('${route}')`, owner, identity, cleanup);
  if (!child) return false;
  return new Promise((resolve) => child.on('exit', (code) => resolve(code === 0)).on('error', () => resolve(false)));
}
