import type { Host } from '../host.ts';
import { client } from './client.ts';
import { readGeminiExtension } from './read.ts';
import { skills } from './skills.ts';
import { tools } from './tools.ts';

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
  skills: { folders: ['.gemini'], profile: skills },
  installs: { folders: ['~/.gemini/extensions'] },
  tools,
};
