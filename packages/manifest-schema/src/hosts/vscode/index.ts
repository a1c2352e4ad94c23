import { EDITOR_NAMES } from '../../formats/clients/dialect.ts';
import type { Host } from '../host.ts';
import { REPORTED } from '../tool-limits.ts';

export const host: Host = {
  client: {
    host: 'vscode',
    projectFile: '.vscode/mcp.json',
    userFiles: ['APP/Code/User/mcp.json'],
    key: 'servers',
    syntax: 'jsonc',
    reference: 'env',
    urlKeys: ['url'],
    types: { 'streamable-http': 'http', sse: 'sse' },
    confirmed: true,
    sections: (root) => [root.get('mcp')],
    names: EDITOR_NAMES,
    hasInputs: true,
    looseEnv: true,
    stdioType: 'stdio',
  },
  skills: { folders: ['.github'] },
  tools: {
    length: {
      seen: 'its source',
      confirmed: true,
      limit: 64,
      does: 'cuts a name at 64 characters with its prefix, so names that start alike collide',
      full: (server, tool) => `mcp_${server.slice(0, 13)}_${tool}`,
    },
    count: {
      seen: 'its documentation',
      confirmed: true,
      drops: true,
      limit: 128,
      does: 'sends at most 128 tools in a request',
    },
    arrayWithoutItems: { ...REPORTED, drops: true, does: 'refuses the tool' },
  },
};
