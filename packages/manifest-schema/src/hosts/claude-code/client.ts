import type { ClientProfile } from '../../formats/clients/dialect.ts';
import type { Server } from '../../model.ts';
import { readServer } from './servers.ts';

export const client: ClientProfile = {
  host: 'claude-code',
  projectFile: '.mcp.json',
  userFiles: ['$CLAUDE_CONFIG_DIR/.claude.json'],
  key: 'mcpServers',
  syntax: 'json',
  reference: 'plain',
  urlKeys: ['url'],
  types: { 'streamable-http': 'http', sse: 'sse' },
  confirmed: true,
  settingsName: '.claude.json',
  sharesFileWithPlugins: true,
  stdioType: 'stdio',
  sections: (root) => root.get('projects').members(),
  readEntries: (log, input, lists) =>
    lists
      .flatMap((list) => list.members())
      .map((entry) => withoutPluginVariables(readServer(log, input, entry, 'skip', []))),
};

function withoutPluginVariables(server: Server): Server {
  if (server.words?.kind !== 'stdio') return server;
  const env = Object.entries(server.words.env).filter(
    ([name]) => !name.startsWith('CLAUDE_PLUGIN_') || name in server.declared.env,
  );
  return { ...server, words: { ...server.words, env: Object.fromEntries(env) } };
}
