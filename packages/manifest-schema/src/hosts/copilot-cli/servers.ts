import type { Field } from '../../field.ts';
import { readEntries } from '../../formats/clients/entry.ts';
import { readJson } from '../../json-file.ts';
import type { ReadInput, Server } from '../../model.ts';
import { kindOf } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { serverEntries, withoutLaunch } from '../../servers.ts';
import { expectType } from '../../shape.ts';
import { PACKAGE, PROJECT } from '../../words.ts';
import { client } from './client.ts';
import { declaredPaths } from './paths.ts';

const ROOTS = { PLUGIN_ROOT: PACKAGE, COPILOT_PLUGIN_ROOT: PACKAGE, CLAUDE_PLUGIN_ROOT: PACKAGE };

/** Servers come from one place: a file with a default name, or else what the manifest or its listing declares. */
export function loadServers(log: Problems, input: ReadInput, declared: Field): Server[] {
  const usual = ['.mcp.json', '.github/mcp.json'].find((file) => kindOf(input.files, file) === 'file');
  const isSound = expectType(log, declared, ['string', 'object'], usual ? 'objection' : 'skip');
  const [named] = declared.text ? declaredPaths(log, input.files, declared, usual ? 'objection' : 'skip') : [];
  if (usual && (declared.object || (named && named !== usual))) {
    const message = `"mcpServers" is not read when there is a ${usual}`;
    log.add('objection', 'ignored-field', declared.keyAt, message, `Keep the servers in ${usual}.`);
  }
  const file = usual ?? named;
  if (!file) return isSound ? read(log, input, declared.members()) : [];
  let entries: Field[] = [];
  const loads = log.survives(() => {
    const root = readJson(log, input.files, file, 'skip');
    entries = root ? serverEntries(log, root, 'skip') : [];
  });
  return read(log, input, entries).map((server) => (loads ? server : withoutLaunch(server)));
}

const read = (log: Problems, input: ReadInput, entries: readonly Field[]): Server[] =>
  readEntries(log, entries, {
    format: 'copilot-cli',
    // In a user's or a project's file it skips only the entry.
    client: { ...client, allOrNothing: true },
    reference: 'plain',
    bare: true,
    names: ROOTS,
    env: ROOTS,
    cwd: PACKAGE,
    cwdBase: PROJECT,
    input,
    relativeFix: (path) => `Remove "cwd", or start it with \${PLUGIN_ROOT}, to find ${path}.`,
  });
