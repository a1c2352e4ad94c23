import { PlugproofError, type Snapshot } from '@plugproof/core';
import { distInfoIn, normalName, readHeaders, readSetup, type Word } from '@plugproof/core/internal';
import type { Field } from '../../field.ts';
import type { Located, ReadInput, Reading, Server } from '../../model.ts';
import { Problems } from '../../problems.ts';
import { type ReadContext, readingOf } from '../../reader.ts';
import { quote } from '../../shape.ts';
import { textOf } from '../../text-file.ts';
import { readToml } from '../../toml-file.ts';
import { PACKAGE, word } from '../../words.ts';
import { registryInputs } from '../server-json/own-package.ts';
import { serverFiles } from './detect.ts';
import { chooseScript, consoleScripts } from './package.ts';

const FILE = 'pyproject.toml';

/** A project, a source archive or a wheel. */
export function readPythonProject(input: ReadInput, { earlier }: ReadContext): Reading {
  const { files } = input;
  const log = new Problems([]);
  const info = distInfoIn(files.list(''));
  const metadata = info ? `${info}/METADATA` : 'PKG-INFO';
  const root = info || !files.entry(FILE) ? undefined : readToml(log, files, FILE, 'reject');
  const setup = readSetup((path) => (info ? undefined : textOf(files, path)));
  const located = (key: 'name' | 'version') =>
    root?.get('project', key).located ??
    root?.get('tool', 'poetry', key).located ??
    header(files, metadata, key) ??
    (setup[key] && !root?.get('project').present ? { value: setup[key], at: { file: setup.file } } : undefined);
  const [name, version] = [located('name'), located('version')];
  const file = files.entry(FILE) && !info ? FILE : (name?.at.file ?? metadata);
  if (!name && !log.rejected && input.origin === 'archive')
    log.add('reject', 'missing-field', { file }, `${file} gives the package no name`);
  // Beside a plugin or a bundle that starts its code, a project is a package of its own only if a registry entry says so.
  const isStarted =
    input.formats.includes('mcpb') || earlier.some(({ servers }) => servers.some(({ declared }) => declared.command));
  const isPackage = !isStarted || registryInputs(input, name?.value, 'pypi');
  const server = isPackage && ownServer(input, name?.value ?? input.folderName, root, file);
  const servers = server ? [log.rejected ? { ...server, words: undefined, unstarted: undefined } : server] : [];
  return readingOf('python', log, file, root, { name, version, servers });
}

function header(files: Snapshot, file: string, key: string): Located<string> | undefined {
  const [value] = readHeaders(textOf(files, file) ?? '')(key);
  return value ? { value, at: { file } } : undefined;
}

function ownServer(input: ReadInput, name: string, root: Field | undefined, file: string): Server | undefined {
  const { files } = input;
  const published = registryInputs(input, name, 'pypi');
  const scripts = consoleScripts(files, root?.object);
  const named = (wanted?: string) => scripts?.find((each) => each.name === wanted);
  if (input.bin !== undefined && scripts && !named(input.bin)) {
    throw new PlugproofError('usage', `${file} has no script called ${quote(input.bin)}`, {
      hint: `It has: ${scripts.map((each) => each.name).join(', ') || 'none'}.`,
    });
  }
  const script = named(input.bin) ?? named(published?.command) ?? chooseScript(scripts ?? [], name);
  const { variables = [], args = [], env = {}, serves, launcher } = published ?? {};
  const server = {
    name: script?.name ?? normalName(name),
    format: 'python',
    hosts: [],
    at: script?.at ?? { file },
    declared: { args: [], env: {}, headers: {} },
    variables,
  } as const;
  if (launcher && input.bin === undefined) return { ...server, format: 'server-json', words: launcher };
  const start = (bin: string, ...before: Word[]) =>
    ({ ...server, words: { kind: 'bin', bin, args: [...before, ...args], env, ...(serves && { serves }) } }) as const;
  if (script || !scripts) return start(script?.name ?? input.bin ?? name);

  // With no script, it is started as its README would most likely say.
  const module = files.files.map(({ path }) => /^(?:src\/)?(\w+)\/__main__\.py$/.exec(path)?.[1]).find(Boolean);
  if (module) return start('python', ['-m'], [module]);
  const main = serverFiles(files).find((path) => /^if +__name__ *==/m.test(textOf(files, path) ?? ''));
  if (!main || input.origin !== 'folder') {
    const reason = 'it has no console script, and no module to run; add one, or gate its command after --';
    return { ...server, unstarted: { code: 'unusable-package', reason, required: true } };
  }
  const words = [['run'], ['--no-dev'], word(PACKAGE, `/${main}`), ...args];
  return { ...server, words: { kind: 'stdio', command: ['uv'], args: words, env, cwd: PACKAGE } };
}
