import type { Host } from '../host.ts';
import { client } from './client.ts';
import { hookContract } from './hook-contract.ts';
import { COPILOT_HOSTS, isCopilotMarketplace, isCopilotPlugin } from './layout.ts';
import { readCopilotMarketplace } from './marketplace.ts';
import { readCopilotPlugin } from './plugin.ts';
import { project } from './project.ts';
import { skills } from './skills.ts';

export const host: Host = {
  client,
  home: { variable: 'COPILOT_HOME', folder: '.copilot' },
  plugin: {
    format: 'copilot-cli',
    hosts: COPILOT_HOSTS,
    kind: 'plugin',
    loadsOthers: true,
    markers: ['.github/plugin/plugin.json', '.plugin/plugin.json', 'plugin.json'],
    detect: isCopilotPlugin,
    read: readCopilotPlugin,
  },
  marketplace: {
    format: 'copilot-cli-marketplace',
    hosts: COPILOT_HOSTS,
    kind: 'marketplace',
    loadsOthers: true,
    markers: ['.github/plugin/marketplace.json', '.plugin/marketplace.json', 'marketplace.json'],
    detect: isCopilotMarketplace,
    read: readCopilotMarketplace,
  },
  project,
  skills: { folders: ['.github', '.copilot'], profile: skills },
  installs: { nested: '$COPILOT_HOME/installed-plugins', folders: ['$COPILOT_HOME/skills'] },
  hooks: hookContract,
  tools: {},
};
