import type { Snapshot } from '@plugproof/core';
import { readMarkdown } from './formats/skills/markdown.ts';
import type { Component, Unjudged } from './model.ts';

const STARTING_KEYS = ['hooks', 'mcpServers', 'mcp_servers', 'mcp-servers'];

/** The hooks and servers that agents declare in their frontmatter. No reader takes those, so they must not pass unseen. */
export async function startedByAgents(files: Snapshot, components: readonly Component[]): Promise<Unjudged[]> {
  const found: Unjudged[] = [];
  for (const { file, hosts } of components.filter(({ kind }) => kind === 'agent')) {
    const { data = {} } = await readMarkdown(files, file);
    for (const key of STARTING_KEYS) if (data[key]) found.push({ path: file, key, hosts });
  }
  return found;
}
