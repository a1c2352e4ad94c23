import { type ClientProfile, EDITOR_NAMES } from '../../formats/clients/dialect.ts';

export const client: ClientProfile = {
  host: 'cursor',
  projectFile: '.cursor/mcp.json',
  userFiles: ['~/.cursor/mcp.json'],
  key: 'mcpServers',
  syntax: 'json',
  reference: 'env',
  urlKeys: ['url'],
  types: { 'streamable-http': '', sse: '' },
  confirmed: false,
  names: EDITOR_NAMES,
  splitsCommand: true,
};
