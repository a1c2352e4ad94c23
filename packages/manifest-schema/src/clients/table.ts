import type { HostId } from '@plugproof/core';

/** How a host spells a server entry. */
export interface Dialect {
  /** How a string refers to the environment: `${NAME}`, `${env:NAME}`, or not at all. */
  readonly reference: 'plain' | 'env' | 'none';
  /** The keys that take a remote server's URL, the preferred one first. */
  readonly urlKeys: readonly string[];
  /** The `type` of each remote transport; `''` when the host tells by itself. Absent when it is not supported. */
  readonly types: { readonly 'streamable-http'?: string; readonly sse?: string };
  /** The key that limits which tools the model gets. */
  readonly toolsKey?: string;
}

export interface Client extends Dialect {
  /** From a project's root. */
  readonly projectFile?: string;
  /** `~` is the home folder, `APP` the platform's folder of application settings, and `$NAME` the host's own folder. */
  readonly userFiles: readonly string[];
  /** The top-level key that holds the servers. */
  readonly key: string;
  readonly syntax: 'json' | 'jsonc' | 'toml';
  /** Whether the row comes from the host's source, manual or behaviour. If not, it never makes an error. */
  readonly confirmed: boolean;
}

export const CLIENTS: Readonly<Record<HostId, Client>> = {
  codex: {
    projectFile: '.codex/config.toml',
    userFiles: ['$CODEX_HOME/config.toml'],
    key: 'mcp_servers',
    syntax: 'toml',
    reference: 'none',
    urlKeys: ['url'],
    types: { 'streamable-http': '' },
    toolsKey: 'enabled_tools',
    confirmed: true,
  },
  'claude-code': {
    projectFile: '.mcp.json',
    userFiles: ['$CLAUDE_CONFIG_DIR/.claude.json'],
    key: 'mcpServers',
    syntax: 'json',
    reference: 'plain',
    urlKeys: ['url'],
    types: { 'streamable-http': 'http', sse: 'sse' },
    confirmed: true,
  },
  'claude-desktop': {
    userFiles: ['APP/Claude/claude_desktop_config.json'],
    key: 'mcpServers',
    syntax: 'json',
    reference: 'none',
    urlKeys: [],
    types: {},
    confirmed: false,
  },
  cursor: {
    projectFile: '.cursor/mcp.json',
    userFiles: ['~/.cursor/mcp.json'],
    key: 'mcpServers',
    syntax: 'json',
    reference: 'env',
    urlKeys: ['url'],
    types: { 'streamable-http': '', sse: '' },
    confirmed: false,
  },
  vscode: {
    projectFile: '.vscode/mcp.json',
    userFiles: ['APP/Code/User/mcp.json'],
    key: 'servers',
    syntax: 'jsonc',
    reference: 'env',
    urlKeys: ['url'],
    types: { 'streamable-http': 'http', sse: 'sse' },
    confirmed: true,
  },
  cline: {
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
  },
  windsurf: {
    userFiles: ['~/.codeium/windsurf/mcp_config.json'],
    key: 'mcpServers',
    syntax: 'json',
    reference: 'env',
    urlKeys: ['serverUrl', 'url'],
    types: { 'streamable-http': '', sse: '' },
    confirmed: false,
  },
  'gemini-cli': {
    projectFile: '.gemini/settings.json',
    userFiles: ['~/.gemini/settings.json'],
    key: 'mcpServers',
    syntax: 'jsonc',
    reference: 'plain',
    urlKeys: ['url', 'httpUrl'],
    types: { 'streamable-http': 'http', sse: 'sse' },
    toolsKey: 'includeTools',
    confirmed: true,
  },
};
