import type { Host } from '../host.ts';
import { CLAUDE_API } from '../tool-limits.ts';

export const host: Host = {
  client: {
    host: 'cline',
    userFiles: [
      '~/.cline/data/settings/cline_mcp_settings.json',
      'APP/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json',
    ],
    key: 'mcpServers',
    syntax: 'json',
    reference: 'env',
    urlKeys: ['url'],
    types: { 'streamable-http': 'streamableHttp', sse: 'sse' },
    confirmed: true,
    fileName: 'cline_mcp_settings.json',
    strictValues: true,
    otherTypes: ['stdio'],
    allOrNothing: true,
    defaultsToSse: true,
  },
  project: {
    instructions: ['.clinerules', '.cline/rules'],
    unjudged: ['.clinerules/hooks', '.cline/hooks', '.cline/plugins'],
  },
  skills: { folders: ['.cline'] },
  tools: CLAUDE_API,
};
