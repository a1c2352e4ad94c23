import type { Snapshot } from '@plugproof/core';
import { markdownFiles, readMarkdown } from '../../formats/skills/markdown.ts';
import type { Component } from '../../model.ts';
import { baseName } from '../../paths.ts';
import type { Problems } from '../../problems.ts';

/** Arguments, templates, shell output and file references have no counterpart in a skill. */
const DYNAMIC = /\$ARGUMENTS|\$\d|\{\{[^\n]{0,200}\}\}|! ?`|(?:^|\s)@\S/;
const LARGEST_SKILL = 4000;
/** About what the conversion adds to a command's text. */
const WRAPPING = 200;

/** The commands that Codex turns into skills when it installs the plugin. It leaves the others out by design. */
export async function convertedCommands(
  log: Problems,
  files: Snapshot,
  paths: readonly string[],
): Promise<Component[]> {
  const commands: Component[] = [];
  for (const file of new Set(paths.flatMap((path) => markdownFiles(files, path)))) {
    if (baseName(file) === 'README.md' || (files.entry(file)?.size ?? Infinity) + WRAPPING > LARGEST_SKILL) continue;
    const { text, bodyOffset, data, error } = await readMarkdown(files, file);
    if (!error && data?.description && !DYNAMIC.test(text.slice(bodyOffset)))
      commands.push({ kind: 'command', name: baseName(file).slice(0, -'.md'.length), file, hosts: log.hosts });
  }
  return commands;
}
