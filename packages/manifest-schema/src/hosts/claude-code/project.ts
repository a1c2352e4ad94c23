import type { Snapshot } from '@plugproof/core';
import { IN_PROJECT, type ProjectLayout } from '../../formats/project/layout.ts';
import { checkHookScripts } from '../../hook-scripts.ts';
import { type HookDialect, readHookEvents, refuseUnwrapped } from '../../hooks.ts';
import { readJson } from '../../json-file.ts';
import type { Hook } from '../../model.ts';
import { Problems } from '../../problems.ts';
import { expectTypes } from '../../shape.ts';
import { DIALECT } from './hooks.ts';
import { loadProse } from './prose.ts';

const SETTINGS = ['.claude/settings.json', '.claude/settings.local.json'];

export const project: ProjectLayout = {
  memory: ['CLAUDE.md', 'CLAUDE.local.md'],
  instructions: ['.claude/CLAUDE.md', '.claude/rules', '.claude/output-styles'],
  judged: [...SETTINGS, '.claude/hooks', '.claude/agents', '.claude/commands'],
  unjudged: ['.claude/workflows'],
  async read(log, { files }) {
    const prose = new Problems(log.hosts);
    const components = [
      ...(await loadProse(prose, files, 'agent', ['.claude/agents'])),
      ...(await loadProse(prose, files, 'command', ['.claude/commands'])),
    ];
    // A project's agent may have the keys that a plugin's may not.
    for (const problem of prose.list) if (problem.kind !== 'ignored-field') log.push(problem);
    return { components, hooks: SETTINGS.flatMap((file) => readSettings(log, files, file)) };
  },
};

function readSettings(log: Problems, files: Snapshot, file: string): Hook[] {
  const root = readJson(log, files, file, 'skip', ['bom']);
  if (!root) return [];
  expectTypes(log, root, { permissions: 'object', hooks: 'object' }, 'skip');
  expectTypes(log, root.get('permissions'), { allow: 'list', ask: 'list', deny: 'list' }, 'skip');
  const event = root.members().find(({ name }) => DIALECT.events.includes(name));
  if (event) refuseUnwrapped(log, event);
  const dialect: HookDialect = {
    ...DIALECT,
    checkCommand: (own, _, command, args) => checkHookScripts(own, files, command, IN_PROJECT, args),
  };
  return readHookEvents(log, files, root.get('hooks'), dialect, 'skip');
}
