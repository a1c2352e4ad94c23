import type { Snapshot } from '@plugproof/core';
import { FAULT_KINDS, frontmatterFaults } from '../../formats/skills/faults.ts';
import { checkKeyTypes } from '../../formats/skills/key-types.ts';
import { keyPlace, type Markdown, readMarkdown } from '../../formats/skills/markdown.ts';
import type { Component } from '../../model.ts';
import { baseName, joinPath, kindOf, namesIn } from '../../paths.ts';
import type { Problems } from '../../problems.ts';

/** The agents or commands that Copilot CLI loads from some files and folders. It does not look in subfolders. */
export async function loadProse(
  log: Problems,
  files: Snapshot,
  kind: 'agent' | 'command',
  paths: readonly string[],
): Promise<Component[]> {
  const found = paths.flatMap((path) => [path, ...namesIn(files, path).map((name) => joinPath(path, name))]);
  const components: Component[] = [];
  for (const file of new Set(found.filter((path) => path.endsWith('.md') && kindOf(files, path) === 'file'))) {
    const markdown = await readMarkdown(files, file);
    // A page about the agents is not loaded either, and nobody misses it.
    const isPage = markdown.frontmatter === 'absent' && /^(?:readme|agents|claude)\.md$/i.test(baseName(file));
    if ((kind === 'agent' && isPage) || !log.survives(() => check(log, markdown, kind))) continue;
    components.push({ kind, name: baseName(file).replace(/(?:\.agent)?\.md$/, ''), file, hosts: log.hosts });
  }
  return components;
}

function check(log: Problems, markdown: Markdown, kind: 'agent' | 'command'): void {
  for (const { id, at, message, fix } of frontmatterFaults(markdown)) {
    if (id !== 'bom' && (kind === 'agent' || id !== 'no-frontmatter'))
      log.add('skip', FAULT_KINDS[id], at, message, fix);
  }
  if (kind === 'command') checkKeyTypes(log, markdown, { 'argument-hint': 'string' });
  if (kind === 'command' || !markdown.data || markdown.error) return;
  checkKeyTypes(log, markdown, { description: 'string', tools: ['string', 'list'] });
  if ((markdown.data.description ?? undefined) !== undefined) return;
  const fix = 'Add "description" to its frontmatter.';
  log.add('skip', 'missing-field', keyPlace(markdown, 'description'), 'the agent has no description', fix);
}
