import type { HostId, Snapshot } from '@plugproof/core';
import { Field } from '../../field.ts';
import { manifestSpellings } from '../../paths.ts';
import type { Host } from '../host.ts';
import { client } from './client.ts';
import { hookContract } from './hook-contract.ts';
import { readClaudeMarketplace } from './marketplace.ts';
import { readClaudePlugin } from './plugin.ts';
import { project } from './project.ts';
import { skills } from './skills.ts';
import { tools } from './tools.ts';

export const host: Host = {
  client,
  home: { variable: 'CLAUDE_CONFIG_DIR', folder: '.claude', beside: '.claude.json' },
  plugin: {
    format: 'claude-code',
    hosts: ['claude-code'],
    kind: 'plugin',
    loadsOthers: true,
    installsDependencies: true,
    markers: manifestSpellings('.claude-plugin'),
    detectBare: isBarePlugin,
    read: readClaudePlugin,
  },
  marketplace: {
    format: 'claude-code-marketplace',
    hosts: ['claude-code'],
    kind: 'marketplace',
    markers: ['.claude-plugin/marketplace.json'],
    read: readClaudeMarketplace,
  },
  project,
  skills: { folders: ['.claude'], profile: skills, byDefault: true },
  installs: {
    index: { file: '$CLAUDE_CONFIG_DIR/plugins/installed_plugins.json', paths: installedPaths },
    cache: '$CLAUDE_CONFIG_DIR/plugins/cache',
    folders: ['$CLAUDE_CONFIG_DIR/skills'],
  },
  hooks: hookContract,
  tools,
};

/** Claude Code needs no manifest. Folders called `commands` and `agents` are common, so those count only on request. */
function isBarePlugin(tree: Snapshot, onlyHosts: readonly HostId[] | undefined): boolean {
  const hasMarkdown = (folder: string) => tree.list(folder)?.some((name) => name.endsWith('.md')) ?? false;
  const hasProse = hasMarkdown('commands') || hasMarkdown('agents');
  if (tree.entry('hooks/hooks.json')) return true;
  if (tree.entry('plugin.json')) return hasProse || tree.list('skills') !== undefined;
  return hasProse && (onlyHosts?.includes('claude-code') ?? false);
}

function installedPaths(content: unknown): string[] | undefined {
  const plugins = new Field(content, '').get('plugins');
  const installs = plugins.members().flatMap((plugin) => plugin.oneOrMany());
  return plugins.object && installs.flatMap((install) => install.get('installPath').text ?? []);
}
