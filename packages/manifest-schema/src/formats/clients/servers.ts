import type { Launch } from '@plugproof/core';
import { mapLaunch, type Word } from '@plugproof/core/internal';
import type { Field } from '../../field.ts';
import { CLIENTS } from '../../hosts/index.ts';
import type { ReadInput, Server } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { PACKAGE, PROJECT } from '../../words.ts';
import { NOT_BUILT, startsFromWorkingTree } from '../../working-tree.ts';
import { type ClientProfile, EDITOR_NAMES } from './dialect.ts';
import { type EntryOptions, readEntries } from './entry.ts';

interface ClientFile {
  readonly file: string;
  readonly client?: ClientProfile;
  readonly root?: Field;
  /** Each maps names to entries. */
  readonly lists: readonly Field[];
}

/** A project's servers run in the project, which is the folder that was checked. A user's run in any project. */
export function readServers(log: Problems, input: ReadInput, config: ClientFile): Server[] {
  const path = input.file === undefined ? config.file : `${input.folderName}/${config.file}`;
  const ofProject = Object.values(CLIENTS).some(({ projectFile }) => `/${path}`.endsWith(`/${projectFile}`));
  // Beside a named file, only those in its own folder can be seen.
  const seesProject = ofProject && (input.file === undefined || input.file === '.mcp.json');
  const taken = new Set<string>();
  return readLists(log, { ...input, origin: 'file' }, config).map((server) => {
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

function readLists(log: Problems, input: ReadInput, { client, root, lists }: ClientFile): Server[] {
  if (client?.readEntries) return client.readEntries(log, input, lists);
  const inputs = [root?.get('inputs'), root?.get('mcp', 'inputs')].flatMap((list) => list?.items() ?? []);
  const options: EntryOptions = {
    format: 'client-config',
    client,
    reference: client?.reference ?? 'any',
    bare: client?.bareReferences,
    names: client ? (client.names ?? {}) : EDITOR_NAMES,
    inputs: client?.hasInputs ? inputs.flatMap((item) => item.get('id').text ?? []) : undefined,
    cwd: PROJECT,
    input,
  };
  return readEntries(
    log,
    lists.flatMap((list) => list.members()),
    options,
  );
}

/** A client's file has no package apart from the project, so both stand for the same folder. */
const withOneFolder = (launch: Launch<Word>, folder: Word): Launch<Word> =>
  mapLaunch(launch, (parts) =>
    parts.flatMap((part) =>
      typeof part === 'object' && 'folder' in part && ['package', 'project'].includes(part.folder) ? folder : part,
    ),
  );
