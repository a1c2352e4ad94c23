import type { Snapshot } from '@plugproof/core';
import type { Readable } from '../../document.ts';
import { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import { checkLoadsSomething, expectManifestName } from '../../misplaced.ts';
import type { ReadInput, Reading, Server, Unrun } from '../../model.ts';
import { baseName, joinPath, kindOf, leadsOut } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { readingOf } from '../../reader.ts';
import { serverEntries, unlessRejected, withoutLaunch } from '../../servers.ts';
import { expectType, requireKey } from '../../shape.ts';
import { startedByFrontmatter } from '../../unjudged.ts';
import { hasOtherParts, loadComponents } from './components.ts';
import { Declarations } from './declarations.ts';
import { checkDependencies } from './dependencies.ts';
import { loadHooks } from './hooks.ts';
import { checkInlineScripts } from './inline-scripts.ts';
import { checkManifest } from './manifest.ts';
import { readMonitors } from './monitors.ts';
import { declaredPaths, jsonParts } from './parts.ts';
import { readServer } from './servers.ts';

const FILE = '.claude-plugin/plugin.json';

/** A plugin as Claude Code 2.1.358 installs and loads it. */
export async function readClaudePlugin(input: ReadInput): Promise<Reading> {
  const { files } = input;
  const log = new Problems(['claude-code']);
  const hasManifest = files.entry(FILE) !== undefined || kindOf(files, FILE) === 'file';
  // Unlike a skill, a manifest may be a link to elsewhere in the marketplace.
  const read = readJson(log, leadsOut(files, FILE) ? fromTree(input) : files, FILE, 'reject', ['bom']);
  if (read) checkManifest(log, read);
  if (!hasManifest && expectManifestName(log, files, '.claude-plugin', 'skip')) checkRootManifest(log, input);
  const manifest = read ?? new Field({}, FILE);
  const declared = new Declarations(log, hasManifest ? manifest : undefined, input.listings);

  const components = await loadComponents(log, input, declared);
  checkInlineScripts(log, files, components);
  const hooks = loadHooks(log, files, declared.all('hooks'));
  const servers = loadServers(log, input, declared);
  declaredPaths(log, files, [...declared.all('outputStyles'), ...declared.all('workflows')]);
  const unrun = [...readLanguageServers(log, files, declared.all('lspServers')), ...readMonitors(log, files, declared)];
  checkDependencies(log, input, declared.all('dependencies').filter(isItem));
  if (components.length + hooks.length + servers.length === 0 && !hasOtherParts(files, declared))
    checkLoadsSomething(log, input, hasManifest ? FILE : undefined);
  const listedName = declared.entries.length === 1 ? declared.entries[0]?.get('name').located : undefined;
  return readingOf('claude-code', log, FILE, read, {
    ...(!hasManifest && { manifest: undefined }),
    name: manifest.get('name').located ?? listedName,
    servers: unlessRejected(log, servers),
    hooks,
    components,
    unrun,
    // It ignores the hooks and servers of a plugin's agents.
    unjudged: await startedByFrontmatter(
      files,
      components.filter(({ kind }) => kind !== 'agent'),
    ),
  });
}

/** A value that should have been a list has been reported as a whole. */
const isItem = ({ name }: Field): boolean => /^\d+$/.test(name);

/** The package's files, read through links that lead anywhere in the repository. */
const fromTree = ({ files, tree, dir }: ReadInput): Readable => ({
  entry: (path) => files.entry(path),
  resolve: (path) => path,
  read: (path, options) => tree.read(joinPath(dir, path), options),
});

/** Other hosts do read a plugin.json at the root, so it is a sure fault only where Claude Code is plainly meant. */
function checkRootManifest(log: Problems, { files, formats, onlyHosts }: ReadInput): void {
  if (!files.entry('plugin.json') || formats.includes('agent-plugin')) return;
  const meant = onlyHosts ?? files.entry('marketplace.json') ?? files.list('.claude-plugin');
  const message = 'the manifest is not read from here';
  log.add(meant ? 'skip' : 'objection', 'misplaced-file', { file: 'plugin.json' }, message, `Move it to ${FILE}.`);
}

function loadServers(log: Problems, input: ReadInput, declared: Declarations): Server[] {
  const isBundle = ({ text = '' }: Field) => /\.(?:mcpb|dxt)$/.test(text);
  const fields = declared.all('mcpServers');
  const bundles = fields.filter((field) => isBundle(field) && !field.text?.includes('://'));
  declaredPaths(log, input.files, bundles);
  const options = [
    ...declared.all('userConfig'),
    ...declared.all('channels').map((channel) => channel.get('userConfig')),
  ].flatMap((field) => field.members());
  const servers = new Map<string, Server>();
  const inJson = fields.filter((field) => !isBundle(field));
  for (const { root, inline, loads } of jsonParts(log, input.files, inJson, '.mcp.json')) {
    for (const entry of inline ? root.members() : serverEntries(log, root, 'skip')) {
      const server = readServer(log, input, entry, inline ? 'reject' : 'skip', options);
      // Of two with one name, the later wins.
      servers.set(entry.name, loads ? server : withoutLaunch(server));
    }
  }
  return [...servers.values(), ...fields.filter(isBundle).map(bundledServer)];
}

/** A bundle is not opened here, so its server must not pass unseen. */
const bundledServer = ({ text = '', at }: Field): Server => ({
  name: baseName(text).replace(/\.\w+$/, ''),
  format: 'claude-code',
  hosts: ['claude-code'],
  at,
  declared: { args: [], env: {}, headers: {} },
  unstarted: { code: 'manifest-only', reason: 'it is inside a bundle; gate the .mcpb file itself', required: true },
  variables: [],
});

function readLanguageServers(log: Problems, files: Snapshot, fields: readonly Field[]): Unrun[] {
  const servers: Unrun[] = [];
  for (const { root, inline } of jsonParts(log, files, fields, '.lsp.json')) {
    const effect = inline ? 'reject' : 'skip';
    for (const server of root.members()) {
      const words = [server.get('command'), ...server.get('args').items()].flatMap(({ text }) => text ?? []);
      servers.push({ kind: 'language-server', name: server.name, command: { value: words.join(' '), at: server.at } });
      if (expectType(log, server, 'object', effect) && requireKey(log, server, 'command', 'string', effect))
        requireKey(log, server, 'extensionToLanguage', 'stringMap', effect);
    }
  }
  return servers;
}
