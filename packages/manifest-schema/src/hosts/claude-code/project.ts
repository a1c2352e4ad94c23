import type { Snapshot } from '@plugproof/core';
import { Field } from '../../field.ts';
import { IN_PROJECT, type ProjectLayout } from '../../formats/project/layout.ts';
import { FAULT_KINDS, frontmatterFaults } from '../../formats/skills/faults.ts';
import { keyPlace, type Markdown, markdownFiles, readMarkdown } from '../../formats/skills/markdown.ts';
import { checkHookScripts } from '../../hook-scripts.ts';
import { type HookDialect, readHookEvents, refuseUnwrapped } from '../../hooks.ts';
import { peekJson, readJson } from '../../json-file.ts';
import type { Component, Hook } from '../../model.ts';
import { baseName } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { expectTypes } from '../../shape.ts';
import { DIALECT } from './hooks.ts';
import { loadProse } from './prose.ts';

const SETTINGS = ['.claude/settings.json', '.claude/settings.local.json'];
/** Settings that run a command, and are no hooks. */
const COMMAND_KEYS = [
  'statusLine',
  'fileSuggestion',
  'apiKeyHelper',
  'awsAuthRefresh',
  'awsCredentialExport',
  'otelHeadersHelper',
];

export const project: ProjectLayout = {
  memory: ['CLAUDE.md', 'CLAUDE.local.md'],
  instructions: ['.claude/CLAUDE.md', '.claude/rules', '.claude/output-styles'],
  judged: [...SETTINGS, '.claude/hooks', '.claude/agents', '.claude/commands'],
  unjudged: ['.claude/workflows'],
  read: async (log, { files }) => ({
    components: [...(await loadAgents(log, files)), ...(await loadProse(log, files, 'command', ['.claude/commands']))],
    hooks: SETTINGS.flatMap((file) => readSettings(log, files, file)),
    unjudged: SETTINGS.flatMap((path) =>
      peekJson(files, path)
        .members()
        .filter(({ name }) => COMMAND_KEYS.includes(name))
        .map((field) => ({
          path,
          key: field.name,
          hosts: log.hosts,
          commands: [field, field.get('command')].flatMap(({ located }) => located ?? []),
        })),
    ),
  }),
};

/** Seen on 2.1.358. Unlike a plugin's agent, a project's is dropped unless it has a name and a description. */
async function loadAgents(log: Problems, files: Snapshot): Promise<Component[]> {
  const agents: Component[] = [];
  for (const file of markdownFiles(files, '.claude/agents')) {
    const markdown = await readMarkdown(files, file);
    const { name, description } = markdown.data ?? {};
    // It may be a page that the agents refer to.
    if (markdown.frontmatter === 'absent' || (markdown.data && !name && !description)) {
      const message = 'the file has no frontmatter with a name and a description, so it is not loaded as an agent';
      if (baseName(file) !== 'README.md') log.add('objection', 'invalid-frontmatter', { file, offset: 0 }, message);
    } else if (log.survives(() => checkAgent(log, markdown))) {
      agents.push({
        kind: 'agent',
        name: typeof name === 'string' ? name : baseName(file).slice(0, -'.md'.length),
        file,
        hosts: log.hosts,
      });
    }
  }
  return agents;
}

function checkAgent(log: Problems, markdown: Markdown): void {
  // Claude Code takes any three hyphens for the end of the frontmatter.
  const isClosed = markdown.frontmatter === 'unclosed' && markdown.text.includes('---', 3);
  const loads = log.survives(() => {
    for (const { id, mendedBy, ...fault } of frontmatterFaults(markdown)) {
      const effect = isClosed || mendedBy?.includes('punctuation') ? 'advice' : 'skip';
      if (id !== 'bom') log.push({ ...fault, kind: FAULT_KINDS[id], effect });
    }
  });
  const missing = ['name', 'description'].find((key) => loads && markdown.data && !markdown.data[key]);
  if (missing)
    log.add(
      'skip',
      'missing-field',
      keyPlace(markdown, missing),
      `the agent has no ${missing}`,
      `Add "${missing}" to its frontmatter.`,
    );
}

/** A fault in the syntax or in `permissions` costs the whole file. A malformed hook costs only itself. */
function readSettings(log: Problems, files: Snapshot, file: string): Hook[] {
  let root = new Field({}, file);
  const loads = log.survives(() => {
    root = readJson(log, files, file, 'skip', ['bom']) ?? root;
    expectTypes(log, root, { permissions: 'object', hooks: 'object' }, 'skip');
    expectTypes(log, root.get('permissions'), { allow: 'list', ask: 'list', deny: 'list' }, 'skip');
  });
  const event = root.members().find(({ name }) => DIALECT.events.includes(name));
  if (event) refuseUnwrapped(log, event);
  const dialect: HookDialect = {
    ...DIALECT,
    checkCommand: (own, _, command, args) => checkHookScripts(own, files, command, IN_PROJECT, args),
  };
  const hooks = readHookEvents(log, files, root.get('hooks'), dialect, 'skip');
  return loads ? hooks : [];
}
