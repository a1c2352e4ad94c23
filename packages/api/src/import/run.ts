import { HOST_IDS, PlugproofError } from '@plugproof/core';
import type { Context } from '@plugproof/engine/internal';
import { configViolations } from '@plugproof/manifest-schema';
import { convertEntry } from '@plugproof/metadata-sync';
import type { ImportOptions, ImportResult } from '../import.ts';
import { discoverTools } from './discover.ts';
import { planClient, planEdits, write } from './files.ts';
import { selectServer } from './select.ts';
import { readSource } from './source.ts';

export async function runImport(options: ImportOptions, context: Context): Promise<ImportResult> {
  validate(options);
  const { entry, tools } = selectServer(await readSource(options.source, context), options);
  const { name, server, variables, notes } = convertEntry(entry, { ...options, tools });
  const [violation] = await configViolations({ servers: { [name]: server } });
  if (violation) throw new PlugproofError('refused', `the result is not a valid configuration: ${violation.message}`);
  const clients = await Promise.all(
    [...new Set(options.clients)].map((host) => planClient(host, name, server, options, context)),
  );
  const edits = options.apply ? await planEdits(name, server, clients, options, context) : [];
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
    written: write(edits, context),
  };
}

function validate({ tools = [], discoverTools: discover, apply, clients = [], scope }: ImportOptions): void {
  if (tools.length === 0 && (!discover || apply)) {
    const hint = 'Name the tools to allow with --tools a,b. --discover-tools lists them.';
    throw new PlugproofError('usage', '--tools is required, since the registry lists no tools', { hint });
  }
  const unknown = clients.find((host) => !HOST_IDS.includes(host));
  if (unknown) throw new PlugproofError('usage', `--client cannot be "${unknown}"; it takes ${HOST_IDS.join(', ')}`);
  if (scope && clients.length === 0) throw new PlugproofError('usage', '--scope needs --client');
}
