import { HOST_NAMES, type Launch, type RemoteLaunch, type StdioLaunch } from '@plugproof/core';
import { mapValues, spell, type Word } from '@plugproof/core/internal';
import { canStart, type StartOptions } from '../../entry-file.ts';
import type { Field } from '../../field.ts';
import type { DeclaredServer, Format, ReadInput, Server } from '../../model.ts';
import { baseName } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { declaredServer, withoutLaunch } from '../../servers.ts';
import { expectOneOf, expectType, expectTypes, quote, unknownKeys } from '../../shape.ts';
import { mapText, splitAtSpaces, word } from '../../words.ts';
import type { ClientProfile } from './dialect.ts';
import { Expander, type Substitution } from './placeholders.ts';

export interface EntryOptions extends Substitution, StartOptions {
  readonly input: ReadInput;
  readonly format: Format;
  /** Absent when the file could be any host's: every host's spelling then passes. */
  readonly client?: ClientProfile;
  /** Where the host starts a server. */
  readonly cwd: Word;
  /** What an entry's relative `cwd` starts from. Default: `cwd`. */
  readonly cwdBase?: Word;
}

const URL_KEYS = ['url', 'serverUrl', 'httpUrl'];
const KEYS = ['type', 'command', 'args', 'env', 'cwd', 'headers', ...URL_KEYS];

const urlKeyOf = (entry: Field): string => URL_KEYS.find((key) => entry.get(key).present) ?? 'url';

const transportOf = (field: Field): Field => (field.get('transport').object ? field.get('transport') : field);

/** The entries of one file. */
export function readEntries(log: Problems, fields: readonly Field[], options: EntryOptions): Server[] {
  const servers = fields.map((field) => readEntry(log, field, options));
  if (!options.client?.allOrNothing) return servers;
  const trial = new Problems([]);
  const isSound = (entry: Field) => trial.survives(() => checkShape(trial, entry, urlKeyOf(entry), options.client));
  return fields.map(transportOf).every(isSound) ? servers : servers.map(withoutLaunch);
}

/** One entry of an `mcpServers` map, in the JSON dialects that the hosts share. */
export function readEntry(parent: Problems, field: Field, options: EntryOptions): Server {
  const log = parent.forServer(field.name);
  const entry = transportOf(field);
  const urlKey = urlKeyOf(entry);
  const declared = declaredServer(entry, { url: urlKey });
  const isShell = /^(?:(?:ba|z|da)?sh|pwsh|powershell)$/.test(baseName(declared.command?.value ?? ''));
  const expander = new Expander(
    log,
    options,
    (name) => isShell || (name in declared.env && declared.args.some(({ value }) => value.includes('mcp-remote'))),
  );
  const disabled = field.get('disabled').value === true || field.get('enabled').value === false;

  let launch: Launch<Word> | undefined;
  const sound = log.survives(() => {
    if (!log.survives(() => checkShape(log, entry, urlKey, options.client)) || disabled) return;
    launch = declared.command
      ? localLaunch(log, declared, expander, options)
      : remoteLaunch(log, entry, declared, expander, options.client);
  });
  return {
    name: field.name,
    format: options.format,
    hosts: log.hosts,
    at: field.keyAt,
    declared,
    words: sound ? launch : undefined,
    ...(disabled && { disabled }),
    variables: expander.variables,
  };
}

function checkShape(log: Problems, entry: Field, urlKey: string, client?: ClientProfile): void {
  if (!expectType(log, entry, 'object', 'skip')) return;
  expectTypes(
    log,
    entry,
    { command: 'string', args: 'list', env: 'object', headers: 'object', [urlKey]: 'string', ...client?.entryTypes },
    'skip',
    { nullable: true },
  );
  // Most hosts turn a number into text.
  const strict = client?.strictValues ? 'skip' : 'objection';
  if (entry.get('args').items().length > 0) expectType(log, entry.get('args'), 'strings', strict);
  if (entry.get('env').object && !client?.looseEnv) expectType(log, entry.get('env'), 'stringMap', strict);
  if (client?.strictValues)
    expectOneOf(log, entry.get('type'), [...Object.values(client.types), ...(client.otherTypes ?? [])], 'skip');

  const [command, url] = [entry.get('command'), entry.get(urlKey)];
  const absent = !command.present && !url.present;
  const explained = !log.survives(() => unknownKeys(log, entry, KEYS, undefined, absent ? 'skip' : 'objection'));
  if ((absent && !explained && !entry.get('tcp').present) || (command.text?.trim() === '' && !url.text))
    log.add('skip', 'invalid-server', entry.keyAt, 'the server has neither a "command" nor a URL', 'Add one of them.');
}

function localLaunch(
  log: Problems,
  declared: DeclaredServer,
  { expand }: Expander,
  options: EntryOptions,
): Launch<Word> | undefined {
  if (!declared.command) return undefined;
  const cwd = declared.cwd && !options.client?.ignoresCwd ? expand(declared.cwd) : word('.');
  const written = expand(declared.command);
  const [command = written, ...words] =
    options.client?.splitsCommand && /^[\w.-]+ /.test(spell(written)) ? splitAtSpaces(written) : [written];
  const launch: StdioLaunch<Word> = {
    kind: 'stdio',
    command,
    args: [...words, ...declared.args.map(expand)],
    env: { ...mapValues(declared.env, expand), ...options.env },
    cwd: isAbsolute(cwd) ? cwd : withoutDots(word((declared.cwd && options.cwdBase) || options.cwd, '/', cwd)),
  };
  return canStart(log, options.input, launch, declared, options) ? launch : undefined;
}

/** A folder that the host fills in is absolute, and a variable is taken to be. */
const isAbsolute = ([first = '']: Word): boolean => typeof first !== 'string' || /^(?:[/\\]|[A-Za-z]:)/.test(first);

const withoutDots = (path: Word): Word =>
  mapText(path, (text, index) => text.replace(index === path.length - 1 ? /\/\.(?=\/|$)/g : /\/\.(?=\/)/g, ''));

function remoteLaunch(
  log: Problems,
  entry: Field,
  declared: DeclaredServer,
  { expand }: Expander,
  client?: ClientProfile,
): RemoteLaunch<Word> | undefined {
  if (!declared.url) return undefined;
  const type = entry.get('type');
  const key = entry.get(urlKeyOf(entry));
  if (client) {
    const { urlKeys, types } = client;
    if (!urlKeys.includes(key.name)) {
      const fix = urlKeys[0] ? `Rename it to "${urlKeys[0]}".` : 'Add the server as a connector in the application.';
      log.add(
        client.confirmed ? 'skip' : 'objection',
        'invalid-server',
        key.keyAt,
        `${HOST_NAMES[client.host]} does not read ${quote(key.name)} in this file`,
        fix,
      );
      return undefined;
    }
    if (types.sse && !client.strictValues)
      expectOneOf(log, type, [types['streamable-http'] ?? '', types.sse], 'objection');
  }
  const url = expand(declared.url);
  if (!/^(?:(?:https?|wss?|unix|pipe):\/\/\S|<env:|\$)/i.test(spell(url)))
    log.add('skip', 'invalid-server', key.at, `${quote(key.name)} is not an absolute URL`, 'Start it with https://.');
  if (client?.defaultsToSse && !type.present && !/\/sse\b/.test(spell(url)))
    log.add(
      'objection',
      'invalid-server',
      key.keyAt,
      `with no "type", ${HOST_NAMES[client.host]} speaks the old SSE transport`,
      `Add "type": "${client.types['streamable-http']}".`,
    );
  const named = key.name === 'httpUrl' ? 'http' : (type.text ?? (client?.defaultsToSse ? 'sse' : ''));
  const transport = named === 'sse' || named === 'ws' ? named : /http/i.test(named) ? 'streamable-http' : undefined;
  return { kind: 'remote', url, transport, headers: mapValues(declared.headers, expand) };
}
