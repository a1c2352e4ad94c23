import { type HostId, type JsonObject, PlugproofError, type Tool } from '@plugproof/core';
import type { ConfigServer } from '@plugproof/manifest-schema';
import { type CommonOptions, withContext } from './context.ts';
import type { LaunchOptions } from './settings/options.ts';

export interface ImportOptions
  extends Pick<LaunchOptions, 'sandbox' | 'image' | 'serverEnv' | 'allowHosts' | 'headers' | 'serves' | 'timeout'> {
  /** A `server.json`: a file or an https URL. */
  readonly source: string;
  /** The tools to allow. Each is `a,b` or `SERVER=a,b`. Required unless `discoverTools` is set. */
  readonly tools?: readonly string[];
  /** Start the server confined, and list its tools. Any that `tools` names must be among them. */
  readonly discoverTools?: boolean;
  /** Required when the entry has both. */
  readonly registrySource?: 'remote' | 'package';
  /** Among the packages or the remotes, from 1. */
  readonly variant?: number;
  /** The server's name in the configuration. Default: the end of its registry name. */
  readonly name?: string;
  /** `NAME=VALUE` for the entry's inputs. */
  readonly set?: readonly string[];
  /** Write the files. Without it nothing changes. */
  readonly apply?: boolean;
  /** The configuration to add to. Default: `plugproof.config.json` in `cwd`. */
  readonly config?: string;
  readonly clients?: readonly HostId[];
  /** Which of a host's files. Default: the project's, where the host reads one unasked. */
  readonly scope?: 'project' | 'user';
}

export interface ImportResult {
  readonly formatVersion: 1;
  readonly name: string;
  /** Its entry under `servers` in plugproof.config.json. */
  readonly server: ConfigServer;
  /** The environment variables that it refers to. */
  readonly variables: readonly string[];
  /** All that the registry entry says and the result does not. */
  readonly notes: readonly string[];
  /** `text` is what the host's file would be with this entry alone. */
  readonly clients: readonly {
    readonly host: HostId;
    readonly file: string;
    readonly entry: JsonObject;
    readonly text: string;
  }[];
  /** With `discoverTools`. */
  readonly tools?: readonly Pick<Tool, 'name' | 'description' | 'annotations'>[];
  readonly written: readonly string[];
}

/** Turns an MCP Registry entry into a server configuration. Throws `refused`, with the reason, when it cannot be one. */
export const importServer = (options: ImportOptions & CommonOptions): Promise<ImportResult> =>
  withContext('import', options, async (context) => {
    try {
      return await (await import('./import/run.ts')).runImport(options, context);
    } catch (error) {
      if (error instanceof PlugproofError && error.code === 'refused')
        context.audit.record('refusal', { outcome: 'failed', reason: error.message });
      throw error;
    }
  });
