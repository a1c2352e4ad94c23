import { IN_PROJECT, type ProjectLayout } from '../../formats/project/layout.ts';
import { readJson } from '../../json-file.ts';
import { loadAgents } from './agents.ts';
import { loadCommands } from './commands.ts';
import { readEvents } from './hooks.ts';

const SETTINGS = '.gemini/settings.json';

export const project: ProjectLayout = {
  memory: ['GEMINI.md'],
  judged: [SETTINGS, '.gemini/hooks', '.gemini/agents', '.gemini/commands'],
  unjudged: ['.gemini/policies'],
  async read(log, { files }) {
    // Gemini CLI does not start in a project whose settings it cannot read.
    const settings = readJson(log, files, SETTINGS, 'reject', ['comment']);
    return {
      hooks: settings ? readEvents(log, files, settings.get('hooks'), IN_PROJECT) : [],
      components: [
        ...(await loadAgents(log, files, '.gemini/agents')),
        ...(await loadCommands(log, files, '.gemini/commands')),
      ],
    };
  },
};
