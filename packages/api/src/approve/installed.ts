import { basename, join } from 'node:path';
import { fromPointer, HOST_NAMES, type HostId, type Launch, PlugproofError, redact } from '@plugproof/core';
import { readLauncher, readServeCommand, usage } from '@plugproof/core/internal';
import { type Context, resolveTargets } from '@plugproof/engine/internal';
import { resolveSettings } from '../settings/settings.ts';
import { fromHostEntry, type HostEntry } from './host-entry.ts';
import type { Offer } from './types.ts';

export interface InstalledServer extends Offer, HostEntry {
  /** Of its entry, in its file. */
  readonly path: readonly string[];
}

const NOTHING = { path: [], typed: {}, values: {}, prompts: {}, mounts: [] };

/** The servers in the files of this user's hosts, less those that are turned off or served from a lock. */
export async function installedServers(context: Context): Promise<InstalledServer[]> {
  const settings = await resolveSettings({ installed: true, config: false }, context);
  await using resolved = await resolveTargets(settings.targets, context).catch((error: unknown) => {
    if (error instanceof PlugproofError && error.code === 'no-target') return undefined;
    throw error;
  });
  const found: InstalledServer[] = [];
  for (const each of resolved?.targets ?? []) {
    if (each.kind !== 'package') continue;
    const { servers, name, problems } = await each.read();
    const { root, kind } = each.source;
    // Otherwise a broken file would look like one with nothing to lock.
    const broken = kind === 'file' ? problems.find(({ effect }) => effect === 'reject') : undefined;
    if (broken?.hosts[0]) {
      const obstacle = `${broken.message}; plugproof check --installed shows where`;
      found.push({
        ...NOTHING,
        name: basename(broken.at.file),
        host: broken.hosts[0],
        file: join(root, broken.at.file),
        obstacle,
      });
    }
    for (const server of servers) {
      const [host] = server.hosts;
      const { launch } = server;
      if (!host || !launch || (launch.kind === 'stdio' && readServeCommand(launch.command, launch.args))) continue;
      const offer = {
        name: server.name,
        host,
        file: join(root, server.at.file),
        runs: summaryOf(launch),
      };
      const path = fromPointer(server.at.pointer ?? '');
      const converted =
        kind === 'file' ? fromHostEntry(server) : `it is part of the plugin ${name}, which its host starts`;
      const rest = typeof converted === 'string' ? { ...NOTHING, obstacle: converted } : converted;
      found.push({ ...rest, ...offer, path });
    }
  }
  const unread = resolved?.skipped.find(({ code, required }) => code === 'unreadable-target' && required);
  if (unread && found.length === 0) throw new PlugproofError('unreadable', unread.reason);
  return found;
}

export async function findInstalled(
  name: string,
  hosts: readonly HostId[] | undefined,
  context: Context,
): Promise<InstalledServer> {
  const all = await installedServers(context);
  const matches = all.filter((each) => each.name === name && (!hosts || hosts.includes(each.host)));
  const [found, other] = matches;
  if (!found)
    throw usage(
      `no host has a server called "${redact(name)}" that is not served from a lock`,
      'plugproof approve lists them.',
    );
  if (other && other.host !== found.host)
    throw usage(
      `${matches.map(({ host }) => HOST_NAMES[host]).join(' and ')} each have a server called ${name}`,
      'Choose one with --client.',
    );
  if (found.obstacle) throw new PlugproofError('refused', `${name} cannot be locked: ${found.obstacle}`);
  return found;
}

/** Without its arguments, which may hold a key. */
function summaryOf(launch: Launch): string {
  if (launch.kind === 'remote') return redact(/^\w+:\/\/(?:[^/?#]*@)?([^/?#]*)/.exec(launch.url)?.[1] ?? 'a URL');
  if (launch.kind === 'bin') return launch.bin;
  const { tool = basename(launch.command), packages = [] } = readLauncher(launch.command, launch.args) ?? {};
  return redact([tool, ...packages.map(({ spec }) => spec)].join(' '));
}
