import { IN_PROJECT, type ProjectLayout } from '../../formats/project/layout.ts';
import { checkHookScripts } from '../../hook-scripts.ts';
import { type HookDialect, readHookEvents } from '../../hooks.ts';
import { readJson } from '../../json-file.ts';
import { DIALECT, readHooks } from './hooks.ts';

const [HOOKS, SETTINGS] = ['.codex/hooks.json', '.codex/config.toml'];

export const project: ProjectLayout = {
  memory: ['AGENTS.md', 'AGENTS.override.md'],
  judged: [HOOKS, SETTINGS, '.codex/hooks'],
  unjudged: ['.codex/agents', '.codex/rules'],
  async read(log, { files }) {
    const dialect: HookDialect = {
      ...DIALECT,
      checkCommand: (own, _, command) => checkHookScripts(own, files, command, { ...IN_PROJECT, roots: [] }),
    };
    const file = readJson(log, files, HOOKS, 'skip');
    const settings =
      files.entry(SETTINGS) && (await import('../../toml-file.ts')).readToml(log, files, SETTINGS, 'reject');
    return {
      hooks: [
        ...(file ? readHooks(log, files, file, dialect) : []),
        ...(settings ? readHookEvents(log, files, settings.get('hooks'), dialect, 'skip') : []),
      ],
    };
  },
};
