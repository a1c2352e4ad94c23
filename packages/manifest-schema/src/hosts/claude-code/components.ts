import type { Snapshot } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { skillFileIn } from '../../formats/skills/find.ts';
import { loadSkills } from '../../formats/skills/load.ts';
import type { Component, ReadInput } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { expectType } from '../../shape.ts';
import type { Declarations } from './declarations.ts';
import { declaredPaths, defaultPath } from './parts.ts';
import { loadProse } from './prose.ts';
import { skills as profile } from './skills.ts';

/** The skills, commands and agents of a plugin. */
export async function loadComponents(log: Problems, input: ReadInput, declared: Declarations): Promise<Component[]> {
  const { files } = input;
  const skills = [
    ...(declared.picksSkills ? [] : defaultPath(log, files, 'skills')),
    ...declaredPaths(log, files, declared.all('skills'), 'folder'),
  ];
  if (skills.length === 0 && skillFileIn(files, '')) skills.push('');
  const pathsOf = (key: string, fields: readonly Field[], ending?: '.md') => [
    ...(declared.replacesDefault(key) ? [] : defaultPath(log, files, key)),
    ...declaredPaths(log, files, fields, ending),
  ];
  const commands = declared.all('commands');
  const named = commands
    .filter(isCommandMap)
    .flatMap((map) => map.members())
    .filter((command) => expectType(log, command, 'object', 'reject'));
  const sources = [
    ...commands.filter((field) => !isCommandMap(field)),
    ...named.flatMap((command) => command.get('source').oneOrMany()),
  ];
  return [
    ...(await loadSkills(log, input, skills, profile)),
    ...(await loadProse(log, files, 'command', pathsOf('commands', sources))),
    ...named
      .filter((command) => command.get('content').present)
      .map(({ name, file }): Component => ({ kind: 'command', name, file, hosts: log.hosts })),
    ...(await loadProse(log, files, 'agent', pathsOf('agents', declared.all('agents'), '.md'))),
  ];
}

const isCommandMap = (field: Field): boolean => field.name === 'commands' && field.object !== undefined;

/** Whether the plugin has a kind of part that is not read in depth here. */
export const hasOtherParts = (files: Snapshot, declared: Declarations): boolean =>
  ['.lsp.json', 'settings.json', 'output-styles', 'workflows', 'themes', 'monitors', 'bin', 'hooks'].some(
    (path) => files.resolve(path) !== undefined,
  ) ||
  [
    'lspServers',
    'outputStyles',
    'workflows',
    'dependencies',
    'experimental',
    'mcpServers',
    'themes',
    'monitors',
    'settings',
  ].some((key) => declared.all(key).length > 0);
