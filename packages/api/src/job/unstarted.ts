import { type Launch, redact, type ServerReport } from '@plugproof/core';
import type { Server, Target } from '@plugproof/manifest-schema';
import type { Ran } from './conclude.ts';
import type { Examined } from './examine.ts';

/** One for each way of starting a server. Hosts that start it alike share one. */
export function distinctServers({ servers }: Target): Server[] {
  const distinct = new Map<string, Server>();
  for (const server of servers) {
    const key = JSON.stringify([server.name, server.launch, server.variables]);
    const hosts = [...new Set([...(distinct.get(key)?.hosts ?? []), ...server.hosts])];
    distinct.set(key, { ...(distinct.get(key) ?? server), hosts });
  }
  return [...distinct.values()];
}

export const commandOf = (launch: Launch): string[] | undefined =>
  launch.kind === 'remote' ? undefined : [launch.kind === 'bin' ? launch.bin : launch.command, ...launch.args];

/** Arguments are redacted as one text, since `--token VALUE` is a secret only with its neighbour. */
export function describeLaunch(launch: Launch | undefined): Pick<ServerReport, 'transport' | 'command' | 'url'> {
  if (!launch) return {};
  if (launch.kind === 'remote')
    return { transport: launch.transport === 'sse' ? 'sse' : 'streamable-http', url: redact(launch.url) };
  const words = commandOf(launch) ?? [];
  const command = words.map((word, index) => {
    const before = words[index - 1];
    if (!before?.startsWith('-') || before.includes('=')) return redact(word);
    const both = redact(`${before} ${word}`);
    return both.startsWith(`${before} `) ? both.slice(before.length + 1) : redact(word);
  });
  return { transport: launch.serves?.transport ?? 'stdio', command };
}

export const unstarted = (server: Pick<Server, 'name' | 'hosts' | 'launch'>, reason: string): ServerReport => ({
  name: server.name,
  outcome: 'not-started',
  reason,
  hosts: server.hosts.length > 0 ? server.hosts : undefined,
  ...describeLaunch(server.launch),
  protocolVersions: [],
  tools: [],
});

export function startNothing({ target, found, findings }: Examined, reason: string): Ran {
  const servers = distinctServers(target).map((server) => unstarted(server, reason));
  const notChecked = servers.length > 0 ? [{ what: 'protocol and behaviour', reason, target: found.path }] : [];
  return { servers, findings, notChecked, areas: [] };
}
