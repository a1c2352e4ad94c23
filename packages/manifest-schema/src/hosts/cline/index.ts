import type { Host } from '../host.ts';
import { CLAUDE_API, OPENAI_API } from '../tool-limits.ts';

const SETTINGS = '~/.cline/data/settings/cline_mcp_settings.json';
const SEEN = { seen: 'seen on 3.0.76', confirmed: true } as const;

export const host: Host = {
  client: {
    host: 'cline',
    userFiles: [SETTINGS, 'APP/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json'],
    key: 'mcpServers',
    syntax: 'json',
    reference: 'env',
    urlKeys: ['url'],
    types: { 'streamable-http': 'streamableHttp', sse: 'sse' },
    confirmed: true,
    fileName: 'cline_mcp_settings.json',
    referencesOnlyIn: 'saoudrizwan.claude-dev',
    refusesBom: true,
    strictValues: true,
    otherTypes: ['stdio'],
    allOrNothing: true,
    defaultsToSse: true,
  },
  movedBy: { CLINE_MCP_SETTINGS_PATH: SETTINGS, CLINE_DATA_DIR: '~/.cline/data', CLINE_DIR: '~/.cline' },
  project: {
    instructions: ['.clinerules', '.cline/rules'],
    unjudged: ['.clinerules/hooks', '.cline/hooks', '.cline/plugins'],
  },
  skills: { folders: ['.cline'] },
  tools: {
    ...OPENAI_API,
    rootCombinator: CLAUDE_API.rootCombinator,
    length: {
      ...SEEN,
      limit: 64,
      does: "renames a tool whose name is over 64 characters with the server's",
      full: (server, tool) => `${server}__${tool}`,
    },
    dottedName: { ...SEEN, does: 'renames the tool' },
  },
};
