import type { HostId, Launch } from '@plugproof/core';
import { mapLaunch, type Word } from '@plugproof/core/internal';
import { canStart } from '../entry-file.ts';
import type { Field } from '../field.ts';
import type { ReadInput, Server } from '../model.ts';
import type { Problems } from '../problems.ts';
import { HOME, PACKAGE, PROJECT } from '../words.ts';
import { NOT_BUILT, startsFromWorkingTree } from '../working-tree.ts';
import { readEntry } from './entry.ts';
import { CLIENTS } from './table.ts';

export interface ClientFile {
  readonly file: string;
  readonly host?: HostId;
  readonly root?: Field;
  /** Each maps names to entries. */
  readonly lists: readonly Field[];
}

/** A project's servers run in the project, which is the folder that was checked. A user's run in any project. */
export async function readServers(log: Problems, input: ReadInput, config: ClientFile): Promise<Server[]> {
  const path = input.file === undefined ? config.file : `${input.folderName}/${config.file}`;
  const ofProject = Object.values(CLIENTS).some(({ projectFile }) => `/${path}`.endsWith(`/${projectFile}`));
  // Beside a named file, only those in its own folder can be seen.
  const seesProject = ofProject && (input.file === undefined || input.file === '.mcp.json');
  const taken = new Set<string>();
  return (await readEntries(log, { ...input, origin: 'file' }, config)).map((server) => {
    let { name } = server;
    for (let count = 2; taken.has(name); count++) name = `${server.name}-${count}`;
    taken.add(name);
    const launch = server.words && withOneFolder(server.words, ofProject ? PACKAGE : PROJECT);
    const starts =
      launch?.kind !== 'stdio' ||
      !seesProject ||
      startsFromWorkingTree(log.forServer(server.name), input, launch, server.declared);
    return {
      ...server,
      name,
      format: 'client-config',
      ...(starts ? { words: launch } : { words: undefined, unstarted: NOT_BUILT }),
    };
  });
}

async function readEntries(log: Problems, input: ReadInput, { host, root, lists }: ClientFile): Promise<Server[]> {
  if (host === 'codex') return readCodex(log, input, lists);
  const entries = lists.flatMap((list) => list.members());
  if (host === 'claude-code') {
    const { readServer } = await import('../claude-code/servers.ts');
    return entries.map((entry) => withoutPluginVariables(readServer(log, input, entry, 'skip', [])));
  }
  const reference = host ? CLIENTS[host].reference : 'any';
  const editor = {
    workspaceFolder: PROJECT,
    workspaceRoot: PROJECT,
    cwd: PROJECT,
    workspaceFolderBasename: ['project'],
    userHome: HOME,
    pathSeparator: ['/'],
    '/': ['/'],
  };
  const inputs = [root?.get('inputs'), root?.get('mcp').get('inputs')].flatMap((list) => list?.items() ?? []);
  return entries.map((entry) =>
    readEntry(log, entry, {
      format: 'client-config',
      host,
      reference,
      bare: host === 'gemini-cli',
      names: host === 'vscode' || host === 'cursor' || !host ? editor : {},
      inputs: host === 'vscode' ? inputs.flatMap((item) => item.get('id').text ?? []) : undefined,
      cwd: PROJECT,
      canStart: (own, launch, declared) => canStart(own, input, launch, declared),
    }),
  );
}

/** In a plugin, Codex skips a malformed entry. In its configuration, one stops it from starting. */
async function readCodex(log: Problems, input: ReadInput, lists: readonly Field[]): Promise<Server[]> {
  const codex = await import('../codex/servers.ts');
  const before = log.list.length;
  const servers = lists.flatMap((list) => codex.readServers(log, input, list));
  for (const problem of log.list.splice(before)) {
    const { effect, kind, at } = problem;
    const malformed = kind === 'invalid-server' ? at.key : kind !== 'unresolved-placeholder' && kind !== 'invalid-name';
    log.list.push(effect === 'skip' && malformed ? { ...problem, effect: 'reject' } : problem);
  }
  return servers;
}

function withoutPluginVariables(server: Server): Server {
  if (server.words?.kind !== 'stdio') return server;
  const env = Object.entries(server.words.env).filter(
    ([name]) => !name.startsWith('CLAUDE_PLUGIN_') || name in server.declared.env,
  );
  return { ...server, words: { ...server.words, env: Object.fromEntries(env) } };
}

/** A client's file has no package apart from the project, so both stand for the same folder. */
const withOneFolder = (launch: Launch<Word>, folder: Word): Launch<Word> =>
  mapLaunch(launch, (parts) =>
    parts.flatMap((part) =>
      typeof part === 'object' && 'folder' in part && ['package', 'project'].includes(part.folder) ? folder : part,
    ),
  );
