import { isObject, type Snapshot } from '@plugproof/core';
import { keyPlace, readMarkdown } from './formats/skills/markdown.ts';
import type { Component, Unjudged } from './model.ts';

const AGENT_KEYS = ['hooks', 'mcpServers', 'mcp_servers', 'mcp-servers'];

/** The hooks and servers that frontmatter declares. No reader takes those, so they must not pass unseen. */
export async function startedByFrontmatter(files: Snapshot, components: readonly Component[]): Promise<Unjudged[]> {
  const found: Unjudged[] = [];
  for (const component of components) {
    const { file, hosts } = component;
    for (const key of startingKeys(component)) {
      const markdown = await readMarkdown(files, file);
      const declared = markdown.data?.[key];
      if (!declared) continue;
      const commands = commandsIn(declared).map((value) => ({ value, at: keyPlace(markdown, key) }));
      found.push({ path: file, key, hosts, commands });
    }
  }
  return found;
}

function startingKeys({ kind, hosts }: Component): string[] {
  if (kind === 'agent') return AGENT_KEYS;
  return (kind === 'skill' || kind === 'command') && hosts.includes('claude-code') ? ['hooks'] : [];
}

/** Each `command` at any depth, with its `args`. YAML's aliases can give one value many places, so each is visited once. */
function commandsIn(root: unknown): string[] {
  const commands: string[] = [];
  const values = new Set([root]);
  for (const value of values) {
    if (isObject(value) && typeof value.command === 'string')
      commands.push(
        [value.command, value.args]
          .flat()
          .filter((word) => typeof word === 'string')
          .join(' '),
      );
    if (typeof value === 'object' && value !== null) for (const inner of Object.values(value)) values.add(inner);
  }
  return commands;
}
