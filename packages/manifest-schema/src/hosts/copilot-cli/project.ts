import { IN_PROJECT, type ProjectLayout } from '../../formats/project/layout.ts';
import { peekJson } from '../../json-file.ts';
import { namesIn } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { readEvents, readHookFile } from './hooks.ts';
import { loadProse } from './prose.ts';

const [HOOKS, AGENTS, SETTINGS] = ['.github/hooks', '.github/agents', '.github/copilot/settings.json'];

export const project: ProjectLayout = {
  instructions: ['.github/copilot-instructions.md', '.github/instructions', '.github/prompts', '.github/chatmodes'],
  judged: [HOOKS, AGENTS, SETTINGS],
  unjudged: ['.github/extensions', '.github/lsp.json'],
  async read(log, { files }) {
    const prose = new Problems(log.hosts);
    const components = await loadProse(prose, files, 'agent', [AGENTS]);
    // The agents may be meant for VS Code alone, which asks less of them.
    for (const problem of prose.list) log.push({ ...problem, effect: 'objection' });
    // The folder may also hold the settings of a hook's script.
    const isHookFile = (file: string) => {
      const { object } = peekJson(files, file);
      return (
        file.endsWith('.json') &&
        (!object || Object.keys(object).some((key) => /^hooks$|^(?:session|p\w+Tool)/i.test(key)))
      );
    };
    const hookFiles = namesIn(files, HOOKS).map((name) => `${HOOKS}/${name}`);
    const hooks = [
      ...hookFiles.filter(isHookFile).flatMap((file) => readHookFile(log, files, file, IN_PROJECT)),
      ...readEvents(log, files, peekJson(files, SETTINGS).get('hooks'), IN_PROJECT),
    ];
    return { components, hooks };
  },
};
