import { checkManifest } from '../../formats/agent-plugin/read.ts';
import { readServers } from '../../formats/agent-plugin/servers.ts';
import { loadSkills } from '../../formats/skills/load.ts';
import { readJson } from '../../json-file.ts';
import type { ReadInput, Reading } from '../../model.ts';
import { kindOf } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { readingOf } from '../../reader.ts';
import { IN_PLUGIN, readHookFile } from './hooks.ts';
import { OWN_FOLDER } from './layout.ts';
import { loadProse } from './prose.ts';
import { skills } from './skills.ts';

const FILE = 'plugin.json';
const HOOKS = `${OWN_FOLDER}/hooks/hooks.json`;

/** The places of the older layout, and where each part must be beside an Agent Plugins manifest. */
const MOVED = {
  agents: `${OWN_FOLDER}/agents`,
  commands: `${OWN_FOLDER}/commands`,
  'hooks.json': HOOKS,
  'hooks/hooks.json': HOOKS,
  '.mcp.json': 'mcp.json',
};

/** An Agent Plugin, with the parts that Copilot adds to the standard. It also takes the draft of version 1.1.0. */
export async function readAgentPlugin(log: Problems, input: ReadInput): Promise<Reading> {
  const { files } = input;
  const root = readJson(log, files, FILE, 'reject');
  if (root) checkManifest(log, root, { takesDraft: true });
  checkOldPlaces(log, input);
  return readingOf('copilot-cli', log, FILE, root, {
    servers: readServers(log, input, { takesDraft: true }),
    hooks: readHookFile(log, files, HOOKS, IN_PLUGIN),
    components: [
      ...(await loadSkills(log, input, ['skills'], skills)),
      ...(await loadProse(log, files, 'agent', [MOVED.agents])),
      ...(await loadProse(log, files, 'command', [MOVED.commands])),
    ],
    unjudged: ['rules', 'lsp.json', 'extensions']
      .map((name) => ({ path: `${OWN_FOLDER}/${name}`, hosts: log.hosts }))
      .filter(({ path }) => kindOf(files, path)),
  });
}

function checkOldPlaces(log: Problems, { files, formats }: ReadInput): void {
  const meantForOthers = formats.some((format) => format === 'claude-code' || format === 'cursor');
  for (const [old, place] of Object.entries(MOVED)) {
    if (!kindOf(files, old) || kindOf(files, place)) continue;
    const isPart = (path: string) => path === old || (path.startsWith(`${old}/`) && path.endsWith('.md'));
    const file = files.files.find(({ path }) => isPart(path))?.path;
    const message = `beside an Agent Plugins manifest, Copilot does not load "${old}"`;
    if (file)
      log.add(meantForOthers ? 'objection' : 'skip', 'misplaced-file', { file }, message, `Put it in ${place}.`);
  }
}
