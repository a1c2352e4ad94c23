import { manifestSpellings } from '../../paths.ts';
import type { Host } from '../host.ts';
import { client } from './client.ts';
import { hookContract } from './hook-contract.ts';
import { readCodexMarketplace } from './marketplace.ts';
import { readCodexPlugin } from './plugin.ts';
import { project } from './project.ts';
import { skills } from './skills.ts';
import { tools } from './tools.ts';

export const host: Host = {
  client,
  home: { variable: 'CODEX_HOME', folder: '.codex' },
  plugin: {
    format: 'codex',
    hosts: ['codex'],
    kind: 'plugin',
    loadsOthers: true,
    markers: manifestSpellings('.codex-plugin'),
    read: readCodexPlugin,
  },
  marketplace: {
    format: 'codex-marketplace',
    hosts: ['codex'],
    kind: 'marketplace',
    loadsOthers: true,
    markers: ['.agents/plugins/marketplace.json', '.agents/plugins/api_marketplace.json'],
    read: readCodexMarketplace,
  },
  project,
  skills: { folders: ['.agents', '.codex'], profile: skills, byDefault: true },
  installs: { cache: '$CODEX_HOME/plugins/cache', folders: ['$CODEX_HOME/skills', '~/.agents/skills'] },
  hooks: hookContract,
  tools,
};
