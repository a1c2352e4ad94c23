import type { NotChecked } from '@plugproof/core';
import type { Format, Server } from '@plugproof/manifest-schema';
import type { Inspected } from './inspected.ts';

/** The formats whose server is the package's own code. A plugin or a client may list anyone's. */
const OWN_CODE: readonly Format[] = ['npm', 'python', 'server-json', 'mcpb'];

/** For `gate FOLDER -- COMMAND`: makes the command the server of the folder's package, so that the two are one target. */
export function tieCommand(all: Inspected[]): Inspected[] {
  const typed = all.find(({ found }) => found.kind === 'direct' && found.belongsToFolder);
  const packages = all.filter(({ found }) => found.kind === 'package' && found.source.kind === 'folder');
  const atRoot = ({ found }: Inspected) => found.kind === 'package' && !found.candidate.dir && !found.candidate.file;
  const owner = packages.length === 1 ? packages[0] : packages.find(atRoot);
  if (!typed || !owner) return all;
  return all.filter((each) => each !== typed).map((each) => (each === owner ? withCommand(owner, typed) : each));
}

function withCommand(owner: Inspected, typed: Inspected): Inspected {
  const { found, target } = owner;
  const replaced = serversReplaced(target.servers);
  const [first] = replaced;
  const main = typed.target.servers.map((server) => ({
    ...server,
    sameAs: first && (first.sameAs ?? first.name),
    at: first?.at ?? server.at,
  }));
  const asUsersDo: NotChecked = {
    code: 'server-not-started',
    what: 'the package as its users install and start it',
    reason: 'the command after -- was run from the working tree in its place',
    target: found.path,
  };
  return {
    ...owner,
    command: { ...typed, found: { ...typed.found, path: found.path } },
    target: { ...target, servers: [...main, ...target.servers.filter((server) => !replaced.includes(server))] },
    notChecked: [...owner.notChecked, ...(first ? [asUsersDo] : [])],
  };
}

/** The package's own servers. A plugin has none, and then the command stands for its server if there is only one. */
function serversReplaced(servers: readonly Server[]): Server[] {
  const local = servers.filter(({ launch }) => launch?.kind !== 'remote');
  const own = local.filter(({ format }) => OWN_CODE.includes(format));
  return own.length > 0 || new Set(local.map(({ name }) => name)).size > 1 ? own : local;
}
