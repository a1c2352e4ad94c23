import { HOST_IDS, type HostId, type JsonObject, PlugproofError, type Tool } from '@plugproof/core';
import { type Context, readRegistryEntries } from '@plugproof/engine/internal';
import { type ConfigServer, configViolations } from '@plugproof/manifest-schema';
import { convertEntry } from '@plugproof/metadata-sync';
import { planClient, planEdits, selectServer, writeEdits } from '@plugproof/metadata-sync/internal';
import { runApprove } from './approve/approve.ts';
import { fromRegistryEntry } from './approve/imported.ts';
import type { ApproveOptions, ApproveResult } from './approve/types.ts';
import { type CommonOptions, withContext } from './context.ts';
import { discoverTools } from './discover-tools.ts';
import { CONFIG_FILE } from './settings/config.ts';
import type { LaunchOptions } from './settings/options.ts';

export interface ImportOptions
  extends Pick<
      LaunchOptions,
      'sandbox' | 'image' | 'serverEnv' | 'allowHosts' | 'headers' | 'serves' | 'timeout' | 'mounts'
    >,
    Pick<ApproveOptions, 'lock' | 'program' | 'onReview'> {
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
  /** Approve it into the lock, in place of the configuration, and have hosts run it through `serve`. */
  readonly serve?: boolean;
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
  /** With `serve`. The hosts' entries are then in this. */
  readonly approval?: ApproveResult;
  readonly written: readonly string[];
}

/** Turns an MCP Registry entry into a server configuration. Throws `refused`, with the reason, when it cannot be one. */
export const importServer = (options: ImportOptions & CommonOptions): Promise<ImportResult> =>
  withContext('import', options, async (context) => {
    try {
      return await runImport(options, context);
    } catch (error) {
      if (error instanceof PlugproofError && error.code === 'refused')
        context.audit.record('refusal', { outcome: 'failed', reason: error.message });
      throw error;
    }
  });

async function runImport(options: ImportOptions, context: Context): Promise<ImportResult> {
  validate(options);
  const { entry, tools } = selectServer(await readRegistryEntries(options.source, context), options);
  const { name, server, variables, notes } = convertEntry(entry, { ...options, tools });
  const [violation] = await configViolations({ servers: { [name]: server } });
  if (violation) throw new PlugproofError('refused', `the result is not a valid configuration: ${violation.message}`);
  if (options.serve) {
    // The entry's server has the tools, as `selectServer` read them.
    const typed = { ...options, tools: undefined, dryRun: !options.apply };
    const approval = await runApprove(typed, context, fromRegistryEntry(name, server, variables, options));
    return { formatVersion: 1, name, server, variables, notes, clients: [], approval, written: approval.written };
  }
  const clients = await Promise.all(
    [...new Set(options.clients)].map((host) => planClient(host, name, server, options, context)),
  );
  const edits = options.apply
    ? await planEdits(name, server, clients, { config: options.config ?? CONFIG_FILE }, context)
    : [];
  const live = options.discoverTools ? await discoverTools(name, server, options, context) : undefined;
  context.signal?.throwIfAborted();
  return {
    formatVersion: 1,
    name,
    server,
    variables,
    notes: [...notes, ...clients.flatMap((client) => client.notes)],
    clients: clients.map(({ host, file, entry, text }) => ({ host, file, entry, text })),
    tools: live,
    written: writeEdits(edits, context),
  };
}

function validate({
  tools = [],
  discoverTools: discover,
  apply,
  clients = [],
  scope,
  serve,
  lock,
  mounts,
}: ImportOptions): void {
  if (!serve && (lock ?? mounts) !== undefined) throw new PlugproofError('usage', '--lock and --mount need --serve');
  if (serve && discover)
    throw new PlugproofError('usage', '--serve lists the tools itself; leave out --discover-tools');
  if (tools.length === 0 && !serve && (!discover || apply)) {
    const hint = 'Name the tools to allow with --tools a,b. --discover-tools lists them.';
    throw new PlugproofError('usage', '--tools is required, since the registry lists no tools', { hint });
  }
  const unknown = clients.find((host) => !HOST_IDS.includes(host));
  if (unknown) throw new PlugproofError('usage', `--client cannot be "${unknown}"; it takes ${HOST_IDS.join(', ')}`);
  if (scope && clients.length === 0) throw new PlugproofError('usage', '--scope needs --client');
}
