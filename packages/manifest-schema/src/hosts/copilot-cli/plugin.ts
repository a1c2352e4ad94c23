import type { Snapshot } from '@plugproof/core';
import { expectFolder } from '../../component-path.ts';
import { Field } from '../../field.ts';
import { isAgentPlugin } from '../../formats/agent-plugin/detect.ts';
import { loadSkills } from '../../formats/skills/load.ts';
import { readJson } from '../../json-file.ts';
import { listingField } from '../../listings.ts';
import type { Hook, ReadInput, Reading } from '../../model.ts';
import { kindOf } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { readingOf } from '../../reader.ts';
import { unlessRejected } from '../../servers.ts';
import { expectTypes, requireKey } from '../../shape.ts';
import { startedByFrontmatter } from '../../unjudged.ts';
import { IN_PLUGIN, readEvents, readHookFile } from './hooks.ts';
import { MANIFESTS, withVsCode } from './layout.ts';
import { componentPaths, declaredPaths } from './paths.ts';
import { loadProse } from './prose.ts';
import { loadServers } from './servers.ts';
import { skills } from './skills.ts';

/** A plugin as Copilot CLI 1.0.102 installs and loads it. */
export async function readCopilotPlugin(input: ReadInput): Promise<Reading> {
  const log = new Problems(['copilot-cli']);
  const read = isAgentPlugin(input.files) ? (await import('./agent-plugin.ts')).readAgentPlugin : readOwnLayout;
  const reading = await read(log, input);
  const unjudged = [...(reading.unjudged ?? []), ...(await startedByFrontmatter(input.files, reading.components))];
  return withVsCode({ ...reading, unjudged }, input);
}

async function readOwnLayout(log: Problems, input: ReadInput): Promise<Reading> {
  const { files } = input;
  const listing = input.listings.find(({ format }) => /^(?:copilot-cli|claude-code)-marketplace$/.test(format));
  const entry = listing && listingField(listing);
  const file = MANIFESTS.find((path) => kindOf(files, path) === 'file');
  if (!file && !listing) {
    const at = { file: files.files.find(({ path }) => /^\.\w+-plugin\/plugin\.json$/.test(path))?.path ?? '.' };
    log.add('reject', 'no-manifest', at, 'Copilot finds no manifest here', 'Add .github/plugin/plugin.json.');
  }
  // From a marketplace it installs a plugin whose manifest it cannot read, and loads the usual folders.
  let root: Field | undefined;
  const isRead = log.survives(() => {
    root = file ? readJson(log, files, file, listing ? 'skip' : 'reject') : undefined;
  });
  const manifest = (isRead && root) || new Field({}, file ?? '');
  if (manifest === root && requireKey(log, manifest, 'name', 'string', 'objection'))
    expectTypes(log, manifest, { version: 'string', description: 'string' }, 'objection', { nullable: true });

  const servers = manifest.get('mcpServers').present || !entry ? manifest : entry;
  const paths = (key: string) => componentPaths(log, files, manifest.get(key), key);
  const components = [
    ...(await loadSkills(log, input, skillFolders(log, files, manifest.get('skills')), skills)),
    ...(await loadProse(log, files, 'agent', paths('agents'))),
    ...(await loadProse(log, files, 'command', paths('commands'))),
  ];
  return readingOf('copilot-cli', log, file ?? '', root, {
    ...(!file && { manifest: undefined, name: entry?.get('name').located }),
    components,
    hooks: loadHooks(log, files, manifest.get('hooks')),
    servers: unlessRejected(log, loadServers(log, input, servers.get('mcpServers'))),
    unjudged: ['lsp.json', '.github/lsp.json', 'extensions']
      .filter((path) => kindOf(files, path))
      .map((path) => ({ path, hosts: log.hosts })),
  });
}

function skillFolders(log: Problems, files: Snapshot, declared: Field): string[] {
  if (!declared.present && !kindOf(files, 'skills') && files.entry('SKILL.md')) return [''];
  return componentPaths(log, files, declared, 'skills').filter((path) => expectFolder(log, files, path, declared));
}

function loadHooks(log: Problems, files: Snapshot, declared: Field): Hook[] {
  const wrapper = declared.get('hooks');
  if (wrapper.present) {
    const message = 'hooks in the manifest take no inner "hooks" key, so none is loaded';
    log.add('skip', 'invalid-hook', wrapper.keyAt, message, 'Put the events directly in the outer "hooks".');
    return [];
  }
  if (declared.object) return readEvents(log, files, declared, IN_PLUGIN);
  const usual = ['hooks.json', 'hooks/hooks.json'].find((file) => kindOf(files, file) === 'file');
  const [file = usual] = declared.text ? declaredPaths(log, files, declared, usual ? 'objection' : 'skip') : [];
  return file ? readHookFile(log, files, file, IN_PLUGIN) : [];
}
