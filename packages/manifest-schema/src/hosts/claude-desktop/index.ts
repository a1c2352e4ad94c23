import type { Host } from '../host.ts';
import { CLAUDE_API } from '../tool-limits.ts';

export const host: Host = {
  client: {
    host: 'claude-desktop',
    userFiles: ['APP/Claude/claude_desktop_config.json'],
    key: 'mcpServers',
    syntax: 'json',
    reference: 'none',
    urlKeys: [],
    types: {},
    confirmed: false,
    fileName: 'claude_desktop_config.json',
    ignoresCwd: true,
  },
  installs: { folders: ['APP/Claude/Claude Extensions'] },
  tools: CLAUDE_API,
};
