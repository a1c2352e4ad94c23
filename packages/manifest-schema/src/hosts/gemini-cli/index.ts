import type { Host } from '../host.ts';
import { GEMINI_API, REPORTED } from '../tool-limits.ts';
import { client } from './client.ts';
import { hookContract } from './hook-contract.ts';
import { project } from './project.ts';
import { readGeminiExtension } from './read.ts';
import { skills } from './skills.ts';

export const host: Host = {
  client,
  plugin: {
    format: 'gemini',
    hosts: ['gemini-cli'],
    kind: 'plugin',
    ownHostOnly: true,
    markers: ['gemini-extension.json'],
    read: readGeminiExtension,
  },
  project,
  skills: { folders: ['.gemini'], profile: skills },
  installs: { folders: ['~/.gemini/extensions'] },
  hooks: hookContract,
  tools: {
    ...GEMINI_API,
    length: {
      seen: 'source at 5411f11',
      confirmed: true,
      limit: 63,
      does: 'cuts the middle out of a name over 63 characters with its prefix',
      full: (server, tool) => `mcp_${server}_${tool}`,
    },
    count: { ...REPORTED, drops: true, limit: 512, does: 'takes 512 tools' },
  },
};
