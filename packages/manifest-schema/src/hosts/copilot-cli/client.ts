import type { ClientProfile } from '../../formats/clients/dialect.ts';

/** Seen on 1.0.102. */
export const client: ClientProfile = {
  host: 'copilot-cli',
  projectFile: '.github/mcp.json',
  userFiles: ['$COPILOT_HOME/mcp-config.json'],
  key: 'mcpServers',
  syntax: 'json',
  reference: 'plain',
  urlKeys: ['url'],
  types: { 'streamable-http': 'http', sse: 'sse' },
  toolsKey: 'tools',
  confirmed: true,
  bareReferences: true,
  refusesBom: true,
  lenientFile: 'mcp-config.json',
  strictValues: true,
  otherTypes: ['stdio', 'local', 'streamable-http'],
  entryTypes: { tools: 'strings' },
  stdioType: 'stdio',
};
