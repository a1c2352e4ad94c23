import type { Snapshot } from '@plugproof/core';
import type { Component } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { expectType, requireKey } from '../../shape.ts';
import { textComponents } from '../../text-components.ts';
import { readGeminiToml } from './toml.ts';

/** The commands at any depth of a folder. Each is a TOML file with a `prompt`. */
export async function loadCommands(log: Problems, files: Snapshot, folder: string): Promise<Component[]> {
  const commands: Component[] = [];
  for (const command of textComponents(files, log.hosts, 'command', [folder], /\.toml$/)) {
    // A link that leads nowhere is a finding of its own.
    const root = files.resolve(command.file) ? await readGeminiToml(log, files, command.file) : undefined;
    if (
      root &&
      requireKey(log, root, 'prompt', 'string', 'skip') &&
      expectType(log, root.get('description'), 'string', 'skip')
    )
      commands.push(command);
  }
  return commands;
}
