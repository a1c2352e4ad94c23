import { Field } from '../field.ts';
import { readJson } from '../json-file.ts';
import { listingField } from '../listings.ts';
import type { ReadInput, Reading, Server } from '../model.ts';
import { Problems } from '../problems.ts';
import { serverEntries } from '../servers.ts';
import { loadSkills, skillFileIn } from '../skills/load.ts';
import { readHooks } from './hooks.ts';
import { checkManifest } from './manifest.ts';
import { declaredPaths, defaultPath, jsonParts } from './parts.ts';
import { loadProse } from './prose.ts';
import { readServer } from './servers.ts';

const FILE = '.claude-plugin/plugin.json';

/** A plugin as Claude Code 2.1.358 installs and loads it. */
export async function readClaudePlugin(input: ReadInput): Promise<Reading> {
  const { files } = input;
  const log = new Problems(['claude-code']);
  const read = readJson(log, files, FILE, 'reject', ['bom']);
  if (read) checkManifest(log, read);
  const manifest = read ?? new Field({}, FILE);
  const entries = input.listings.filter(({ format }) => format === 'claude-code-marketplace').map(listingField);
  // A marketplace entry can declare all that a manifest can.
  const declared = (key: string) => [manifest, ...entries].flatMap((source) => source.get(key).oneOrMany());

  const skillFolders = [...defaultPath(log, files, 'skills'), ...declaredPaths(log, files, declared('skills'))];
  if (skillFolders.length === 0 && skillFileIn(files, '')) skillFolders.push('');
  const components = await loadSkills(log, input, skillFolders, 'claude-code');
  for (const kind of ['command', 'agent'] as const) {
    const fields = declared(`${kind}s`).flatMap((field) =>
      kind === 'command' && field.object
        ? field.members().flatMap((command) => command.get('source').oneOrMany())
        : field,
    );
    const paths =
      fields.length > 0
        ? declaredPaths(log, files, fields, kind === 'agent' ? '.md' : undefined)
        : defaultPath(log, files, `${kind}s`);
    components.push(...(await loadProse(log, files, kind, paths)));
  }
  declaredPaths(log, files, [...declared('outputStyles'), ...declared('workflows')]);
  jsonParts(log, files, declared('lspServers'), '.lsp.json');

  const hooks = jsonParts(log, files, declared('hooks'), 'hooks/hooks.json').flatMap(({ root, inline, loads }) => {
    const found = readHooks(log, files, root, inline);
    return loads ? found : [];
  });
  const options =
    [manifest, ...entries].map((source) => source.get('userConfig')).find((field) => field.present) ??
    manifest.get('userConfig');
  const servers = new Map<string, Server>();
  const serverFields = declared('mcpServers').filter(({ text }) => !/\.(?:mcpb|dxt)$/.test(text ?? ''));
  for (const { root, inline, loads } of jsonParts(log, files, serverFields, '.mcp.json')) {
    for (const entry of inline ? root.members() : serverEntries(log, root, 'skip')) {
      const server = readServer(log, input, entry, inline ? 'reject' : 'skip', options);
      servers.set(entry.name, loads ? server : { ...server, launch: undefined });
    }
  }
  return {
    format: 'claude-code',
    hosts: log.hosts,
    manifest: files.entry(FILE) && { file: FILE, value: read?.object },
    name: manifest.get('name').located ?? (entries.length === 1 ? entries[0]?.get('name').located : undefined),
    version: manifest.get('version').located,
    servers: [...servers.values()].map((server) => (log.rejected ? { ...server, launch: undefined } : server)),
    hooks,
    components,
    problems: log.list,
  };
}
