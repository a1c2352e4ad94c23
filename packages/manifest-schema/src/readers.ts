import { HOST_IDS } from '@plugproof/core';
import { isAgentPlugin } from './formats/agent-plugin/detect.ts';
import { CLIENT_FILES, clientFilesIn, isClientFile } from './formats/clients/detect.ts';
import { readClientConfigs } from './formats/clients/read.ts';
import { isBundleManifest } from './formats/mcpb/detect.ts';
import { isNpmServer } from './formats/npm/detect.ts';
import { readNpmPackage } from './formats/npm/read.ts';
import { isPythonRelease, isPythonServer } from './formats/python/detect.ts';
import { hasRegistryEntry, isRegistryFile } from './formats/server-json/detect.ts';
import { readStandaloneSkill } from './formats/skills/standalone.ts';
import { HOST_LIST } from './hosts/index.ts';
import { joinPath } from './paths.ts';
import type { Reader } from './reader.ts';

const marketplaces = HOST_LIST.flatMap(({ marketplace }) => marketplace ?? []);

/** The first reading that has a name, and the first that has a version, give them to the target. */
export const READERS: readonly Reader[] = [
  {
    format: 'agent-plugin',
    hosts: ['codex', 'cursor'],
    kind: 'plugin',
    markers: ['plugin.json'],
    detect: isAgentPlugin,
    read: async (input) => (await import('./formats/agent-plugin/read.ts')).readAgentPlugin(input),
  },
  ...HOST_LIST.flatMap(({ plugin }) => plugin ?? []),
  {
    format: 'npm',
    hosts: [],
    markers: ['package.json'],
    detect: isNpmServer,
    read: readNpmPackage,
  },
  {
    format: 'python',
    hosts: [],
    kind: 'folder',
    markers: ['pyproject.toml', 'setup.py', 'setup.cfg'],
    detect: isPythonServer,
    detectBare: isPythonRelease,
    read: async (...args) => (await import('./formats/python/read.ts')).readPythonProject(...args),
  },
  {
    format: 'oci',
    hosts: [],
    // Only a target that names an image is one.
    markers: [],
    read: async (input) => (await import('./formats/oci/read.ts')).readImage(input),
  },
  {
    format: 'mcpb',
    hosts: ['claude-desktop'],
    kind: 'bundle',
    markers: ['manifest.json'],
    // A manifest that strays into an npm tarball is not a bundle.
    detect: (tree, dir, origin) => origin !== 'archive' && isBundleManifest(tree, joinPath(dir, 'manifest.json')),
    detectFile: isBundleManifest,
    read: async (...args) => (await import('./formats/mcpb/read.ts')).readBundle(...args),
  },
  {
    format: 'server-json',
    hosts: [],
    markers: ['server.json'],
    detect: hasRegistryEntry,
    detectFile: isRegistryFile,
    read: async (...args) => (await import('./formats/server-json/read.ts')).readServerJson(...args),
  },
  {
    format: 'client-config',
    hosts: [],
    markers: CLIENT_FILES.map(([file]) => file),
    detect: (tree, dir, origin) => origin === 'folder' && clientFilesIn(tree, dir).length > 0,
    detectFile: isClientFile,
    read: readClientConfigs,
  },
  {
    format: 'project',
    hosts: [],
    // Whether a tree is one depends on what else was found in it.
    markers: [],
    read: async (input) => (await import('./formats/project/read.ts')).readProject(input),
  },
  ...marketplaces.filter(({ readFirst }) => readFirst),
  ...marketplaces.filter(({ readFirst }) => !readFirst),
  {
    format: 'skill',
    hosts: HOST_IDS,
    kind: 'folder',
    markers: ['SKILL.md', 'skill.md', 'Skill.md', 'SKILL.MD'],
    read: readStandaloneSkill,
  },
];
