import { execSync } from 'node:child_process';
import { check } from '@plugproof/api';
import { isObject } from '@plugproof/core';
import { folder, needs } from '@plugproof/testkit';
import { part } from './show.ts';

export const CLAUDE = '.claude-plugin/plugin.json';
export const CODEX = '.codex-plugin/plugin.json';
export const SKILL = 'skills/notes/SKILL.md';
export const ROOT = '${CLAUDE_PLUGIN_ROOT}';

export const skill = (body = '', front = 'name: notes\ndescription: Keeps notes.') => ({
  [SKILL]: `---\n${front}\n---\n${body}`,
});
export const server = (entry) => ({ '.mcp.json': { mcpServers: { notes: entry } } });
export const hook = (command, event = 'Stop') => ({
  'hooks/hooks.json': { hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } },
});
export const manifest = (fields) => ({ 'package.json': fields });

const about = { name: 'notes', version: '1.2.0', description: 'Keeps notes.' };

// Sound packages, to which an example adds its own files.
export const claudePlugin = { [CLAUDE]: about, ...skill() };
export const codexPlugin = { [CODEX]: about, ...skill() };
export const npmPackage = {
  ...manifest({ ...about, type: 'module', keywords: ['mcp'], bin: 'dist/cli.js' }),
  'dist/cli.js': '#!/usr/bin/env node\n',
};
export const registryEntry = {
  'server.json': {
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    ...about,
    name: 'io.github.acme/notes',
  },
};
export const bundleManifest = {
  manifest_version: '0.3',
  ...about,
  author: { name: 'Acme' },
  server: { type: 'node', entry_point: 'main.js', mcp_config: { command: 'node', args: ['${__dirname}/main.js'] } },
};

/** The keys of a JSON file are added to those of the base. Any other file replaces the base's. */
export function withFiles(base, files) {
  const merged = Object.entries(files).map(([path, content]) => [
    path,
    isObject(content) && isObject(base[path]) ? { ...base[path], ...content } : content,
  ]);
  return { ...base, ...Object.fromEntries(merged) };
}

export const showFiles = (files) =>
  Object.entries(files).map(([path, content]) =>
    path === '$' ? part('Then run', content, 'sh') : part(path, content),
  );

const GIT = 'git init -q && git add -A && git commit -qm one';
const GIT_ENV = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'A',
  GIT_AUTHOR_EMAIL: 'a@example.com',
  GIT_COMMITTER_NAME: 'A',
  GIT_COMMITTER_EMAIL: 'a@example.com',
};

/**
 * An example that `check` is run on. `fails` and `passes` are the files that are shown, on top of the package `base`.
 * The key `$` holds shell commands, which are run in the folder. With `git`, the files are committed before that.
 */
export function inFiles(base, fails, passes, { note, options, git } = {}) {
  const side = (shown) => ({
    parts: showFiles(shown),
    async findings() {
      const { $: commands, ...files } = withFiles(base, shown);
      const cwd = folder(files);
      for (const line of [git && GIT, commands].filter(Boolean))
        execSync(line, { cwd, env: { PATH: process.env.PATH, ...GIT_ENV }, stdio: 'pipe' });
      return (await check({ cwd, ...options })).findings;
    },
  });
  return { note, failing: side(fails), passing: side(passes), needs: needs(...(git ? ['git'] : [])) };
}
