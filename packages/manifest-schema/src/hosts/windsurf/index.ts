import type { Host } from '../host.ts';
import { REPORTED } from '../tool-limits.ts';

export const host: Host = {
  client: {
    host: 'windsurf',
    userFiles: ['~/.codeium/windsurf/mcp_config.json'],
    key: 'mcpServers',
    syntax: 'json',
    reference: 'env',
    urlKeys: ['serverUrl', 'url'],
    types: { 'streamable-http': '', sse: '' },
    confirmed: false,
  },
  project: {
    instructions: ['.windsurf/rules', '.windsurf/workflows', '.windsurfrules'],
    unjudged: ['.windsurf/hooks.json'],
  },
  skills: { folders: ['.windsurf'] },
  tools: { count: { ...REPORTED, drops: true, limit: 100, does: 'takes 100 tools from all servers together' } },
};
