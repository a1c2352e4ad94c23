import { existsSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { fromPointer, HOST_NAMES, type HostId, isSecretName, PlugproofError, redact } from '@plugproof/core';
import { readLauncher, readServeCommand, spell, usage, type Word } from '@plugproof/core/internal';
import { type Context, holdsSecret, resolveTargets } from '@plugproof/engine/internal';
import type { Server } from '@plugproof/manifest-schema';
import { describeLaunch } from '@plugproof/rules/internal';
import { resolveSettings } from '../settings/settings.ts';
import type { Offer, Wanted } from './types.ts';
import { nameFor, typedText } from './wanted.ts';

export interface InstalledServer extends Offer {
  /** Of its entry, in its file. */
  readonly path: readonly string[];
  readonly wanted: Wanted;
  /** The secrets that its entry spells out. They stay in the host's file, and the lock gets their names. */
  readonly values: Readonly<Record<string, string>>;
}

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
    const { servers, name } = await each.read();
    const { root, kind } = each.source;
    for (const server of servers) {
      const [host] = server.hosts;
      const { launch } = server;
      if (!host || !launch || (launch.kind === 'stdio' && readServeCommand(launch.command, launch.args))) continue;
      const { command, url } = describeLaunch(launch);
      const offer = {
        name: server.name,
        host,
        file: join(root, server.at.file),
        runs: url ?? command?.join(' ') ?? '',
      };
      const path = fromPointer(server.at.pointer ?? '');
      const converted = kind === 'file' ? convert(server) : `it is part of the plugin ${name}, which its host starts`;
      const rest =
        typeof converted === 'string' ? { obstacle: converted, paths: [], wanted: {}, values: {} } : converted;
      found.push({ ...offer, path, ...rest });
    }
  }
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

function convert({ name, words, variables }: Server): Pick<InstalledServer, 'wanted' | 'values' | 'paths'> | string {
  if (!words || words.kind === 'bin') return 'its host does not start it';
  const values: Record<string, string> = {};
  const prefix = nameFor(name)
    .toUpperCase()
    .replaceAll('-', '_')
    .replace(/^(?=\d)/, '_');
  let namesFolder = false;
  const hidden = (variable: string, value: string) => {
    values[variable] = value;
    return `\${env:${variable}}`;
  };
  const text = (word: Word): string => {
    const fallback = (variable: string) => variables.find((each) => each.name === variable)?.default;
    const typed = typedText(word, (variable) => fallback(variable) ?? `\${env:${variable}}`);
    namesFolder ||= typed === undefined;
    return typed ?? '';
  };
  const isLiteral = (word: Word) => word.every((part) => typeof part === 'string');
  const inline = (word: Word, label = '') =>
    isLiteral(word) && holdsSecret(spell(word), label)
      ? hidden(`${prefix}_SECRET_${Object.keys(values).length + 1}`, spell(word))
      : text(word);
  const result = (wanted: Wanted, paths: readonly string[] = []) =>
    namesFolder
      ? "its entry names the host's project or home by a variable"
      : { wanted: { ...wanted, name: nameFor(name) }, values, paths };

  if (words.kind === 'remote') {
    if (words.transport === 'ws') return 'plugproof does not speak MCP over WebSocket';
    const [, origin = '', rest = ''] = /^(\w+:\/\/[^/?#]*\/?)(.*)$/s.exec(text(words.url)) ?? [];
    const target = origin + (holdsSecret(rest) && isLiteral(words.url) ? hidden(`${prefix}_PATH`, rest) : rest);
    return result({
      target,
      headers: Object.entries(words.headers).map(([key, word]) => `${key}: ${inline(word, key)}`),
    });
  }
  const command = [words.command, ...words.args].map((word, at, all) => {
    const before = spell(all[at - 1] ?? []);
    return inline(word, before.startsWith('-') ? before : '');
  });
  const [program = '', ...args] = command;
  const launcher = readLauncher(program, args);
  if (!launcher?.packages.length || !['npm', 'pypi', 'oci'].includes(launcher.ecosystem ?? ''))
    return `it runs ${basename(program)} from this machine, and a lock pins only packages, images and URLs`;
  // What the host sets for every server names its project, which a confined server does not see.
  const own = Object.entries(words.env).filter(([, word]) => typedText(word) !== undefined);
  const serverEnv = own.map(([key, word]) => {
    const isSecret = isLiteral(word) && spell(word) !== '' && (isSecretName(key) || holdsSecret(spell(word), key));
    const value = isSecret ? hidden(key, spell(word)) : text(word);
    return value === `\${env:${key}}` ? key : `${key}=${value}`;
  });
  const named = [...args, ...serverEnv].map((each) => each.replace(/^[\w-]+=/, ''));
  return result(
    { command, serverEnv },
    named.filter((each) => isAbsolute(each) && existsSync(each)),
  );
}
