import { relative, resolve } from 'node:path';
import { parseTarget } from '@plugproof/artifact/internal';
import { PlugproofError } from '@plugproof/core';
import { parseAllowedHost } from '@plugproof/core/internal';
import { type Contact, type Context, isWithin, type TargetSettings } from '@plugproof/engine/internal';
import type { LoadedConfig } from './config.ts';
import type { AnyOptions } from './options.ts';
import { versionFilesOf } from './version-files.ts';

/** What the user names replaces what the configuration names, unless it is the configuration itself. */
export function targetSettings(options: AnyOptions, config: LoadedConfig, context: Context): TargetSettings {
  const { targets = [], command, installed, shard, bin, prepareScreening } = options;
  const { value, source } = config;
  const named = targets.length > 0 || command !== undefined || installed === true || options.servers !== undefined;
  const isConfig = (argument: string) => source && resolve(context.cwd, argument) === resolve(context.cwd, source.file);
  const entries = options.servers ?? (!named || targets.some(isConfig) ? value.servers : undefined) ?? {};
  const servers =
    Object.keys(entries).length > 0 ? { entries, config: options.servers ? undefined : source } : undefined;
  return {
    arguments: named ? targets.filter((argument) => !isConfig(argument)) : configuredArguments(config, context),
    // A command may belong to a folder in any language, and so to one with no manifest that we read.
    lenient: (command !== undefined && targets.length === 1) || (!named && !value.targets && servers !== undefined),
    command,
    servers,
    installed,
    shard,
    hosts: options.hosts ?? value.hosts,
    bin,
    ignore: source && { globs: value.ignore ?? [], file: source.file },
    written: [...(options.written ?? []), options.record, context.audit.file].flatMap((file) =>
      file ? resolve(context.cwd, file) : [],
    ),
    asVersion: options.asVersion,
    versionFiles: (root, all) => versionFilesOf(config, root, all),
    contact: contactOf(options),
    prepareScreening,
  };
}

/** Only what the user typed is consent. */
export const contactOf = ({ online = false, allowHosts = [] }: AnyOptions): Contact => ({
  online,
  hosts: allowHosts.map((host) => parseAllowedHost(host, '--allow-host')),
});

/** A file may point at its own project, but not make plugproof fetch, contact or read anything else. */
function configuredArguments({ value: { targets = [] }, source, explicit }: LoadedConfig, { cwd }: Context): string[] {
  if (!source || targets.length === 0) return ['.'];
  return targets.map((argument) => {
    const { kind } = parseTarget(argument);
    const path = resolve(source.folder, argument);
    if (kind === 'package' && explicit) return argument;
    if (kind === 'path' && (explicit || isWithin(source.folder, path))) return relative(cwd, path) || '.';
    throw new PlugproofError('config', `${source.file}: the target "${argument}" is outside this project`, {
      hint: 'Type it as an argument, or list it under "servers".',
    });
  });
}
