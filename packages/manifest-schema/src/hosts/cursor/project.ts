import { IN_PROJECT, type ProjectLayout } from '../../formats/project/layout.ts';
import { checkHookScripts } from '../../hook-scripts.ts';
import { readJson } from '../../json-file.ts';
import { textComponents } from '../../text-components.ts';
import { hooksIn } from './hooks.ts';

const HOOKS = '.cursor/hooks.json';

export const project: ProjectLayout = {
  instructions: ['.cursor/rules', '.cursorrules'],
  judged: [HOOKS, '.cursor/hooks', '.cursor/agents', '.cursor/commands'],
  async read(log, { files }) {
    const root = readJson(log, files, HOOKS, 'skip', ['bom', 'comment', 'trailing-comma']);
    const hooks = root ? hooksIn(log.hosts, root) : [];
    for (const { command } of hooks) if (command) checkHookScripts(log, files, command, IN_PROJECT);
    const components = (['agent', 'command'] as const).flatMap((kind) =>
      textComponents(files, log.hosts, kind, [`.cursor/${kind}s`], /\.md$/),
    );
    return { hooks, components };
  },
};
