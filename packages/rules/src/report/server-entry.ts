import { type Launch, redact, type ServerReport } from '@plugproof/core';
import type { Server, Target } from '@plugproof/manifest-schema';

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

/** Arguments are redacted in pairs, since `--token VALUE` is a secret only with its neighbour. */
export function describeLaunch(
  launch: Launch | undefined,
  secrets: readonly string[] = [],
): Pick<ServerReport, 'transport' | 'command' | 'url'> {
  if (!launch) return {};
  const hide = (text: string) => redact(text, secrets);
  if (launch.kind === 'remote')
    return { transport: launch.transport === 'sse' ? 'sse' : 'streamable-http', url: hide(launch.url) };
  const words = commandOf(launch) ?? [];
  const command = words.map((word, index) => {
    const before = words[index - 1];
    if (!before?.startsWith('-') || before.includes('=')) return hide(word);
    const both = hide(`${before} ${word}`);
    return both.startsWith(`${before} `) ? both.slice(before.length + 1) : hide(word);
  });
  return { transport: launch.serves?.transport ?? 'stdio', command };
}

/** A server's entry in the report, before anything is known from running it. */
export const unstartedEntry = (
  server: Pick<Server, 'name' | 'sameAs' | 'hosts' | 'launch'>,
  reason: string | undefined,
  secrets?: readonly string[],
): ServerReport => ({
  name: server.name,
  sameAs: server.sameAs,
  outcome: 'not-started',
  reason,
  hosts: server.hosts.length > 0 ? server.hosts : undefined,
  ...describeLaunch(server.launch, secrets),
  protocolVersions: [],
  tools: [],
});
