import type { ConfigServer, Server } from '@plugproof/manifest-schema';
import type { Workload } from '@plugproof/policy/internal';
import { distinctServers } from '@plugproof/rules/internal';
import type { Inspected } from '../../inspect/inspect.ts';

/** A target's servers by the id of their workload. Hosts that start one differently give it several. */
export function serversById({ found, target }: Inspected): Map<string, Server> {
  const servers = new Map<string, Server>();
  for (const server of distinctServers(target)) {
    let id = JSON.stringify(['server', found.path, server.name]);
    while (servers.has(id)) id += "'";
    servers.set(id, server);
  }
  return servers;
}

export function serverOf({ id }: Workload, inspected: Inspected): Server {
  const server = serversById(inspected).get(id);
  if (!server) throw new Error(`the plan has a server that its target lacks: ${id}`);
  return server;
}

/** Its entry under `servers`, for one that was named outright. */
export const configEntryOf = ({ name }: Pick<Server, 'name'>, { found }: Inspected): ConfigServer | undefined =>
  found.kind === 'direct' ? found.entries[name] : undefined;
