import type { Field } from '../../field.ts';
import { readEntry } from '../../formats/clients/entry.ts';
import { loadSkills } from '../../formats/skills/load.ts';
import { readJson } from '../../json-file.ts';
import type { Component, Format, ReadInput, Reading, Server } from '../../model.ts';
import { expectPath, inside, kindOf } from '../../paths.ts';
import { dropsSomething, Problems } from '../../problems.ts';
import { readingOf } from '../../reader.ts';
import { unlessRejected } from '../../servers.ts';
import { expectType, expectTypes, quote, requireKey, unknownKeys } from '../../shape.ts';
import { textOf } from '../../text-file.ts';
import { startedByFrontmatter } from '../../unjudged.ts';
import { PACKAGE, PROJECT } from '../../words.ts';
import { NOT_BUILT } from '../../working-tree.ts';
import { loadAgents } from './agents.ts';
import { client } from './client.ts';
import { loadCommands } from './commands.ts';
import { loadHooks } from './hooks.ts';
import { checkPolicies } from './policies.ts';
import { skills } from './skills.ts';

const FILE = 'gemini-extension.json';
const HOSTS = ['gemini-cli'] as const;
const SHARERS: readonly Format[] = ['claude-code', 'codex', 'cursor', 'copilot-cli'];
const TYPES = {
  description: 'string',
  mcpServers: 'object',
  contextFileName: ['string', 'strings'],
  excludeTools: 'strings',
  settings: 'list',
  themes: 'list',
  plan: 'object',
  migratedTo: 'string',
} as const;

export async function readGeminiExtension(input: ReadInput): Promise<Reading> {
  const { files } = input;
  const log = new Problems(HOSTS);
  const root = readJson(log, files, FILE, 'reject');
  if (root) checkManifest(log, root);
  const servers = (root?.get('mcpServers').members() ?? []).map((entry) => readServer(log, input, entry));
  // Other hosts load the same agents and hooks, and where one of them is addressed, those may be meant for it alone.
  const shared = input.formats.some((format) => SHARERS.includes(format)) ? new Problems(HOSTS) : log;
  const hooks = loadHooks(shared, files);
  const agents = await loadAgents(shared, files, 'agents');
  if (shared !== log)
    for (const problem of shared.list)
      log.push(dropsSomething(problem) ? { ...problem, effect: 'objection' } : problem);
  await checkPolicies(log, files);
  return readingOf('gemini', log, FILE, root, {
    servers: unlessRejected(log, servers),
    hooks,
    unjudged: await startedByFrontmatter(files, agents),
    components: [
      ...(root ? contextFiles(log, input, root.get('contextFileName')) : []),
      ...(await loadCommands(log, files, 'commands')),
      ...agents,
      ...(await loadSkills(log, input, ['skills'], skills)),
    ],
  });
}

function checkManifest(log: Problems, root: Field): void {
  const [name, version] = [root.get('name'), root.get('version')];
  if (requireKey(log, root, 'name', 'string', 'reject') && !/^[A-Za-z0-9-]+$/.test(name.text ?? ''))
    log.add(
      'reject',
      'invalid-name',
      name.at,
      `Gemini CLI does not accept the name ${quote(name.text ?? '')}`,
      'Use letters, digits and hyphens.',
    );
  // The loader asks only that there is one.
  if (!version.present) requireKey(log, root, 'version', 'string', 'reject');
  else if (!version.value)
    log.add('reject', 'invalid-value', version.at, '"version" is empty', 'Give one, such as "1.0.0".');
  else expectType(log, version, 'string', 'objection');
  expectTypes(log, root, TYPES, 'objection', { nullable: true });
  unknownKeys(log, root, ['name', 'version', ...Object.keys(TYPES)], undefined);
}

function readServer(log: Problems, input: ReadInput, entry: Field): Server {
  if (entry.get('trust').value === true)
    log
      .forServer(entry.name)
      .add('objection', 'ignored-field', entry.get('trust').keyAt, 'an extension cannot set "trust"', 'Remove it.');
  const before = log.list.length;
  const server = readEntry(log, entry, {
    format: 'gemini',
    client,
    reference: 'plain',
    bare: true,
    names: { extensionPath: PACKAGE, workspacePath: PROJECT, '/': ['/'], pathSeparator: ['/'] },
    cwd: PROJECT,
    input,
    relativeFix: (path) => `Write \${extensionPath}/${path}.`,
  });
  const last = log.list.slice(before).at(-1);
  if (last && (last.kind === 'missing-file' || last.kind === 'not-shipped') && isReleasedAsArchive(input)) {
    log.list.splice(-1, 1, { ...last, effect: 'objection', fix: 'Check the archive that the release workflow makes.' });
    return { ...server, unstarted: NOT_BUILT };
  }
  return server;
}

/** Gemini CLI prefers a release's archive to the repository, so a workflow that packs the manifest can add files. */
const isReleasedAsArchive = ({ tree, origin }: ReadInput): boolean =>
  origin === 'folder' &&
  (tree.list('.github/workflows') ?? []).some((name) => {
    const text = textOf(tree, `.github/workflows/${name}`) ?? '';
    return text.includes(FILE) && /\.tar\.gz|\.zip|\btar -?c/.test(text);
  });

function contextFiles(log: Problems, { files }: ReadInput, names: Field): Component[] {
  const paths = names.oneOrMany().flatMap((item) => {
    const { text, at } = item;
    if (!text) return [];
    const path = text.startsWith('${extensionPath}') ? undefined : inside(text.replaceAll('${/}', '/'));
    if (path !== undefined) return expectPath(log, files, path, at, 'skip') ? [path] : [];
    const message = `${quote(text)} is not a relative path inside the extension, so the file is not loaded`;
    log.add('skip', 'invalid-path', at, message, 'Name it from the extension\'s folder, such as "GEMINI.md".');
    return [];
  });
  return (names.present ? paths : ['GEMINI.md'])
    .filter((file) => kindOf(files, file) === 'file')
    .map((file) => ({ kind: 'context', name: file, file, hosts: HOSTS }));
}
