import type { Launch, RemoteLaunch } from '@plugproof/core';
import { mapValues, type Word } from '@plugproof/core/internal';
import { canStart } from '../../entry-file.ts';
import type { Field } from '../../field.ts';
import { inlineCodeIndex } from '../../interpreters.ts';
import type { DeclaredServer, ReadInput, Server } from '../../model.ts';
import type { Effect, Problems } from '../../problems.ts';
import { declaredServer, hasEndpoint, isUsable } from '../../servers.ts';
import { expectOneOf, expectType, expectTypes, requireKey, unknownKeys } from '../../shape.ts';
import { PROJECT } from '../../words.ts';
import { ClaudeSubstitution, HOST_VARIABLES } from './placeholders.ts';

const TRANSPORTS: Readonly<Record<string, RemoteLaunch['transport']>> = {
  http: 'streamable-http',
  'streamable-http': 'streamable-http',
  sse: 'sse',
  ws: 'ws',
};
const STDIO = { args: 'strings', env: 'stringMap', timeout: 'number' } as const;
const REMOTE = { headers: 'stringMap', headersHelper: 'string', oauth: 'object', timeout: 'number' } as const;
const LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json', 'bun.lock', 'bun.lockb'];

/** One entry. `effect` is what a malformed one does; `options` are the members of `userConfig`. */
export function readServer(
  plugin: Problems,
  input: ReadInput,
  entry: Field,
  effect: Effect,
  options: readonly Field[],
): Server {
  const log = plugin.forServer(entry.name);
  const declared = declaredServer(entry);
  const substitution = new ClaudeSubstitution(log, options);
  const launch = isWellFormed(log, entry, effect) ? launchOf(log, entry, declared, substitution) : undefined;
  const starts =
    substitution.starts &&
    (launch?.kind !== 'stdio' ||
      canStart(log, input, launch, declared, {
        relativeFix: (path) =>
          `Write "\${CLAUDE_PLUGIN_ROOT}/${path}".${declared.cwd ? ' Claude Code ignores "cwd".' : ''}`,
        installsModules: LOCKFILES.some((file) => input.files.entry(file)),
      }));
  return {
    name: entry.name,
    format: 'claude-code',
    hosts: log.hosts,
    at: entry.keyAt,
    declared,
    words: starts ? launch : undefined,
    variables: [...substitution.variables.values()],
  };
}

function isWellFormed(log: Problems, entry: Field, effect: Effect): boolean {
  if (!expectType(log, entry, 'object', effect) || !hasEndpoint(log, entry, effect)) return false;
  const type = entry.get('type');
  if (!expectOneOf(log, type, ['stdio', ...Object.keys(TRANSPORTS)], effect)) return false;
  if (!type.present && !entry.get('command').present) {
    log.add(
      effect,
      'invalid-server',
      entry.get('url').keyAt,
      'a server with "url" and no "type" is taken for stdio, and dropped',
      'Add "type": "http".',
    );
    return false;
  }
  const remote = type.present && type.text !== 'stdio';
  const key = remote ? 'url' : 'command';
  if (!requireKey(log, entry, key, 'string', effect) || !expectTypes(log, entry, remote ? REMOTE : STDIO, effect))
    return false;
  unknownKeys(log, entry, ['type', key, ...Object.keys(remote ? REMOTE : STDIO)], undefined);
  return true;
}

function launchOf(
  log: Problems,
  entry: Field,
  declared: DeclaredServer,
  substitution: ClaudeSubstitution,
): Launch<Word> | undefined {
  const transport = TRANSPORTS[entry.get('type').text ?? ''];
  const { url, args } = declared;
  const command = transport ? undefined : declared.command;
  if (!isUsable(log, { ...declared, command })) return undefined;
  const expand = substitution.expand.bind(substitution);
  if (!command)
    return url && { kind: 'remote', url: expand(url), transport, headers: mapValues(declared.headers, expand) };
  const code = inlineCodeIndex(
    command.value,
    args.map(({ value }) => value),
  );
  return {
    kind: 'stdio',
    command: expand(command, 'word'),
    args: args.map((arg, index) => expand(arg, index === code ? 'code' : 'word')),
    env: { ...HOST_VARIABLES, ...mapValues(declared.env, expand) },
    cwd: PROJECT,
  };
}
