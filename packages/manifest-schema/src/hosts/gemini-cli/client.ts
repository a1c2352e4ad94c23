import type { ClientProfile } from '../../formats/clients/dialect.ts';

export const client: ClientProfile = {
  host: 'gemini-cli',
  projectFile: '.gemini/settings.json',
  userFiles: ['~/.gemini/settings.json'],
  key: 'mcpServers',
  syntax: 'jsonc',
  reference: 'plain',
  urlKeys: ['url', 'httpUrl'],
  types: { 'streamable-http': 'http', sse: 'sse' },
  toolsKey: 'includeTools',
  confirmed: true,
  refusesTrailingCommas: true,
  refusesBom: true,
  bareReferences: true,
};
