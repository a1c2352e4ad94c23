import type { Host } from '../host.ts';
import { REPORTED } from '../tool-limits.ts';
import { client } from './client.ts';
import { hookContract } from './hook-contract.ts';
import { project } from './project.ts';

export const host: Host = {
  client,
  plugin: {
    format: 'cursor',
    hosts: ['cursor'],
    kind: 'plugin',
    markers: ['.cursor-plugin/plugin.json'],
    read: async (input) => (await import('./plugin.ts')).readCursorPlugin(input),
  },
  marketplace: {
    format: 'cursor-marketplace',
    hosts: ['cursor'],
    kind: 'marketplace',
    readFirst: true,
    markers: ['.cursor-plugin/marketplace.json'],
    read: async (input) => (await import('./marketplace.ts')).readCursorMarketplace(input),
  },
  project,
  skills: { folders: ['.cursor'] },
  installs: { cache: '~/.cursor/plugins/cache', folders: ['~/.cursor/plugins/local'] },
  hooks: hookContract,
  tools: {
    length: {
      ...REPORTED,
      drops: true,
      limit: 60,
      does: "leaves out a tool whose name is over 60 characters with the server's",
      full: (server, tool) => `${server}${tool}`,
    },
    count: { ...REPORTED, limit: 80, does: 'has had a limit of 40, and later 80' },
  },
};
