import type { Snapshot } from '@plugproof/core';
import { FAULT_KINDS, frontmatterFaults } from '../../formats/skills/faults.ts';
import { checkRootedPaths } from '../../formats/skills/links.ts';
import { keyPlace, markdownFiles, readMarkdown } from '../../formats/skills/markdown.ts';
import type { Component } from '../../model.ts';
import { baseName } from '../../paths.ts';
import type { Problems } from '../../problems.ts';

const NOT_FOR_PLUGIN_AGENTS = ['hooks', 'mcpServers', 'permissionMode'];

/** The commands or agents in some files and folders. Neither needs frontmatter, but what it has must be readable. */
export async function loadProse(
  log: Problems,
  files: Snapshot,
  kind: 'command' | 'agent',
  paths: readonly string[],
): Promise<Component[]> {
  const components: Component[] = [];
  for (const file of new Set(paths.flatMap((path) => markdownFiles(files, path)))) {
    const markdown = await readMarkdown(files, file);
    for (const { id, at, message, fix, mendedBy } of frontmatterFaults(markdown)) {
      if (id === 'no-frontmatter' || id === 'bom') continue;
      log.add(mendedBy?.includes('punctuation') ? 'advice' : 'skip', FAULT_KINDS[id], at, message, fix);
    }
    checkRootedPaths(log, files, markdown);
    const { data = {} } = markdown;
    if (
      kind === 'agent' &&
      !data.description &&
      !markdown.error &&
      baseName(file) !== 'README.md' &&
      ['absent', 'present'].includes(markdown.frontmatter)
    )
      log.add(
        'objection',
        'missing-field',
        keyPlace(markdown, 'description'),
        'the agent has no description, so the model cannot tell when to use it',
        'Add "description" to its frontmatter.',
      );
    for (const key of kind === 'agent' ? NOT_FOR_PLUGIN_AGENTS : []) {
      if (key in data)
        log.add(
          'objection',
          'ignored-field',
          keyPlace(markdown, key),
          `"${key}" is ignored in a plugin's agent`,
          'Remove it.',
        );
    }
    const name = kind === 'agent' && typeof data.name === 'string' ? data.name : baseName(file).slice(0, -'.md'.length);
    components.push({ kind, name, file, hosts: log.hosts });
  }
  return components;
}
