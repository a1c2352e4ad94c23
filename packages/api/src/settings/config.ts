import { existsSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { LIMITS, PlugproofError, readBounded } from '@plugproof/core';
import type { ConfigFile, Context } from '@plugproof/engine/internal';
import type { Config } from '@plugproof/manifest-schema';
import type { ConfigOptions } from './options.ts';

export const CONFIG_FILE = 'plugproof.config.json';

export interface LoadedConfig {
  readonly value: Config;
  /** Absent when there is no configuration. */
  readonly source?: ConfigFile;
  /** It was named, not found. */
  readonly explicit: boolean;
}

/** Looks only in the working folder: a target, an archive or a parent folder never supplies the configuration. */
export async function loadConfig({ config }: ConfigOptions, { cwd }: Pick<Context, 'cwd'>): Promise<LoadedConfig> {
  const explicit = typeof config === 'string';
  const path = resolve(cwd, explicit ? config : CONFIG_FILE);
  if (config === false || (!explicit && !existsSync(path))) return { value: {}, explicit };
  const file = relative(cwd, path).split(sep).join('/');
  try {
    const bytes = readBounded(path, LIMITS.documentBytes, file);
    // The configuration's validator is large, and most runs have no configuration.
    const { parseConfig } = await import('./parse-config.ts');
    const source = { file, name: basename(path), folder: dirname(path), bytes };
    return { value: await parseConfig(file, bytes), source, explicit };
  } catch (cause) {
    throw cause instanceof PlugproofError
      ? new PlugproofError('config', cause.message, { cause, hint: cause.hint })
      : cause;
  }
}
