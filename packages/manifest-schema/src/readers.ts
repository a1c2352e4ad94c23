import type { HostId, Snapshot } from '@plugproof/core';
import { isAgentPlugin } from './agent-plugin/detect.ts';
import { CLIENT_FILES, clientFilesIn, isClientFile } from './clients/detect.ts';
import { isBundleManifest } from './mcpb/detect.ts';
import type { Format, ReadInput, Reading } from './model.ts';
import { isNpmServer } from './npm/detect.ts';
import { joinPath, manifestSpellings } from './paths.ts';
import { isPythonServer } from './python/detect.ts';
import { hasRegistryEntry, isRegistryFile } from './server-json/detect.ts';

export interface Reader {
  readonly format: Format;
  /** The hosts whose loading it predicts. Empty when it serves any host, so that `--host` never turns it off. */
  readonly hosts: readonly HostId[];
  /**
   * How it reaches users, when they get its files. A host installs a `plugin`, which owns the skills and the server
   * file in its folder, or a `bundle`. A `folder` is copied by other means.
   */
  readonly kind?: 'plugin' | 'bundle' | 'folder';
  /** No other host looks for this kind of plugin. */
  readonly ownHostOnly?: boolean;
  /** The host installs the npm dependencies of a plugin that has a package.json. */
  readonly installsDependencies?: boolean;
  /** Paths from a package's folder; any of them suggests the format. */
  readonly markers: readonly string[];
  /** Confirms a marker that other things share. `dir` is the package's folder in `tree`. */
  detect?(tree: Snapshot, dir: string, origin: ReadInput['origin']): boolean;
  /** Whether a file that was named as the target is of this format. */
  detectFile?(tree: Snapshot, file: string): boolean;
  /** Loads its module when first called, so that a format costs nothing until it is met. */
  read(input: ReadInput, earlier: readonly Reading[]): Promise<Reading | readonly Reading[]>;
}

/** The first reading that has a name, and the first that has a version, give them to the target. */
export const READERS: readonly Reader[] = [
  {
    format: 'agent-plugin',
    hosts: ['codex', 'cursor'],
    kind: 'plugin',
    markers: ['plugin.json'],
    detect: isAgentPlugin,
    read: async (input) => (await import('./agent-plugin/read.ts')).readAgentPlugin(input),
  },
  {
    format: 'codex',
    hosts: ['codex'],
    kind: 'plugin',
    markers: manifestSpellings('.codex-plugin'),
    read: async (input) => (await import('./codex/plugin.ts')).readCodexPlugin(input),
  },
  {
    format: 'claude-code',
    hosts: ['claude-code'],
    kind: 'plugin',
    installsDependencies: true,
    markers: manifestSpellings('.claude-plugin'),
    read: async (input) => (await import('./claude-code/plugin.ts')).readClaudePlugin(input),
  },
  {
    format: 'cursor',
    hosts: ['cursor'],
    kind: 'plugin',
    markers: ['.cursor-plugin/plugin.json'],
    read: async (input) => (await import('./cursor/plugin.ts')).readCursorPlugin(input),
  },
  {
    format: 'gemini',
    hosts: ['gemini-cli'],
    kind: 'plugin',
    ownHostOnly: true,
    markers: ['gemini-extension.json'],
    read: async (input) => (await import('./gemini/read.ts')).readGeminiExtension(input),
  },
  {
    format: 'npm',
    hosts: [],
    markers: ['package.json'],
    detect: isNpmServer,
    read: async (input) => (await import('./npm/read.ts')).readNpmPackage(input),
  },
  {
    format: 'python',
    hosts: [],
    kind: 'folder',
    markers: ['pyproject.toml'],
    detect: isPythonServer,
    read: async (input) => (await import('./python/read.ts')).readPythonProject(input),
  },
  {
    format: 'mcpb',
    hosts: ['claude-desktop'],
    kind: 'bundle',
    markers: ['manifest.json'],
    // A manifest that strays into an npm tarball is not a bundle.
    detect: (tree, dir, origin) => origin !== 'archive' && isBundleManifest(tree, joinPath(dir, 'manifest.json')),
    detectFile: isBundleManifest,
    read: async (...args) => (await import('./mcpb/read.ts')).readBundle(...args),
  },
  {
    format: 'server-json',
    hosts: [],
    markers: ['server.json'],
    detect: hasRegistryEntry,
    detectFile: isRegistryFile,
    read: async (...args) => (await import('./server-json/read.ts')).readServerJson(...args),
  },
  {
    format: 'client-config',
    hosts: [],
    markers: Object.keys(CLIENT_FILES),
    detect: (tree, dir, origin) => origin === 'folder' && clientFilesIn(tree, dir).length > 0,
    detectFile: isClientFile,
    read: async (input) => (await import('./clients/read.ts')).readClientConfigs(input),
  },
  {
    format: 'cursor-marketplace',
    hosts: ['cursor'],
    markers: ['.cursor-plugin/marketplace.json'],
    read: async (input) => (await import('./cursor/marketplace.ts')).readCursorMarketplace(input),
  },
  {
    format: 'codex-marketplace',
    hosts: ['codex'],
    markers: ['.agents/plugins/marketplace.json', '.agents/plugins/api_marketplace.json'],
    read: async (input) => (await import('./codex/marketplace.ts')).readCodexMarketplace(input),
  },
  {
    format: 'claude-code-marketplace',
    hosts: ['claude-code'],
    markers: ['.claude-plugin/marketplace.json'],
    read: async (input) => (await import('./claude-code/marketplace.ts')).readClaudeMarketplace(input),
  },
  {
    format: 'skill',
    hosts: ['codex', 'claude-code', 'cursor', 'vscode', 'cline', 'windsurf', 'gemini-cli', 'claude-desktop'],
    kind: 'folder',
    markers: ['SKILL.md', 'skill.md', 'Skill.md', 'SKILL.MD'],
    read: async (input) => (await import('./skills/standalone.ts')).readStandaloneSkill(input),
  },
];
