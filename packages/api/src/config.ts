import { existsSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { LIMITS, PlugproofError, readBounded } from '@plugproof/core';
import type { Config } from '@plugproof/manifest-schema';
import type { Context } from './context.ts';
import type { ConfigOptions } from './options.ts';

export const CONFIG_FILE = 'plugproof.config.json';

export interface LoadedConfig {
  readonly value: Config;
  /** Relative to the working folder; absent when there is no configuration. */
  readonly file?: string;
  readonly name: string;
  readonly folder: string;
  readonly bytes?: Uint8Array;
  /** It was named, not found. */
  readonly explicit: boolean;
}

/** Looks only in the working folder: a target, an archive or a parent folder never supplies the configuration. */
export async function loadConfig({ config }: ConfigOptions, { cwd }: Pick<Context, 'cwd'>): Promise<LoadedConfig> {
  const explicit = typeof config === 'string';
  const path = resolve(cwd, explicit ? config : CONFIG_FILE);
  if (config === false || (!explicit && !existsSync(path)))
    return { value: {}, name: CONFIG_FILE, folder: cwd, explicit };
  const file = relative(cwd, path).split(sep).join('/');
  try {
    const bytes = readBounded(path, LIMITS.documentBytes, file);
    const { parseConfig } = await import('./job/parse-config.ts');
    return {
      value: await parseConfig(file, bytes),
      file,
      name: basename(path),
      folder: dirname(path),
      bytes,
      explicit,
    };
  } catch (cause) {
    throw cause instanceof PlugproofError
      ? new PlugproofError('config', cause.message, { cause, hint: cause.hint })
      : cause;
  }
}
