import { suggest, type Variable } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import type { Field } from './field.ts';
import type { DeclaredServer, Located, Server, Target } from './model.ts';
import type { Effect, Problems } from './problems.ts';
import { expectType, quote, requireKey } from './shape.ts';
import { word } from './words.ts';

/** The string members of an object, with their places. */
export const locatedMap = (field: Field): Record<string, Located<string>> =>
  Object.fromEntries(field.members().flatMap(({ name, located }) => (located ? [[name, located]] : [])));

/** A server entry in the usual spelling. Values of the wrong type are left out. */
export function declaredServer(entry: Field, { url = 'url', headers = 'headers' } = {}): DeclaredServer {
  return {
    command: entry.get('command').located,
    args: entry
      .get('args')
      .items()
      .flatMap((item) => item.located ?? []),
    env: locatedMap(entry.get('env')),
    ...(entry.get('envFile').located && { envFile: entry.get('envFile').located }),
    cwd: entry.get('cwd').located,
    url: entry.get(url).located,
    headers: locatedMap(entry.get(headers)),
  };
}

/** For a value in which the host substitutes nothing. */
export const asWritten = ({ value }: Located<string>): Word => word(value);

/** Every string of an entry that reaches the process or the request. */
export const stringsOf = ({ command, args, env, url, headers }: DeclaredServer): Located<string>[] =>
  [command, ...args, ...Object.values(env), url, ...Object.values(headers)].filter((item) => item !== undefined);

/** The entries of a plugin's server file, which may wrap them in `mcpServers` or not. */
export function serverEntries(log: Problems, root: Field, effect: Effect): Field[] {
  const wrapped = root.get('mcpServers');
  if (wrapped.present) return expectType(log, wrapped, 'object', effect) ? wrapped.members() : [];
  return root.members().filter((member) => {
    if (member.name.startsWith('$') && !member.object) return false;
    const isWrapper =
      (member.name === 'servers' || suggest(member.name, ['mcpServers'])) &&
      member.members().every((inner) => inner.object);
    if (isWrapper) refuseWrapper(log, member, 'mcpServers', effect);
    return !isWrapper;
  });
}

/** For servers that stand under another key than the host's. */
export function refuseWrapper(log: Problems, { name, keyAt }: Field, key: string, effect: Effect): void {
  const message = `no server is loaded from ${quote(name)}; did you mean "${key}"?`;
  log.add(effect, 'unknown-key', keyAt, message, `Rename it to "${key}".`);
}

/** False, with a problem, when an entry says neither what to start nor where to connect. */
export function hasEndpoint(log: Problems, entry: Field, effect: Effect): boolean {
  if ((entry.get('command').value ?? entry.get('url').value ?? undefined) !== undefined) return true;
  const meant = ['command', 'url'].find((key) => entry.members().some(({ name }) => suggest(name, [key])));
  if (meant) return requireKey(log, entry, meant, 'string', effect);
  log.add(effect, 'invalid-server', entry.keyAt, 'the server has neither "command" nor "url"', 'Add one of them.');
  return false;
}

/** False, with a problem, when the command is blank or the address is none. One with a placeholder cannot be judged. */
export function isUsable(log: Problems, { command, url }: DeclaredServer): boolean {
  const refuse = (effect: Effect, { at }: Located<string>, message: string, fix: string) => {
    log.add(effect, 'invalid-server', at, message, fix);
    return false;
  };
  if (command) return command.value.trim() !== '' || refuse('skip', command, '"command" is blank', 'Name the program.');
  if (!url || url.value.includes('${') || (URL.canParse(url.value) && url.value.includes('://'))) return true;
  if (url.value !== '') return refuse('skip', url, '"url" is not a URL', 'Give the whole address, with https://.');
  // A blank address is how a plugin marks a connector that its user must set up.
  const message = '"url" is blank, so the server is listed as not set up';
  return refuse('advice', url, message, 'Give the address, if there is one.');
}

/** Every entry of a target's files, for the rules that judge what is declared and not what is started. */
export const declaringServers = ({ servers, duplicates = [] }: Target): Server[] => [...servers, ...duplicates];

export const withoutLaunch = (server: Server): Server => ({ ...server, words: undefined });

/** A host that refuses the package starts none of its servers. */
export const unlessRejected = (log: Problems, servers: Server[]): Server[] =>
  log.rejected ? servers.map(withoutLaunch) : servers;

/** What kind of value a user option takes. Bundles and Claude Code plugins declare theirs alike. */
export function optionFormat(option: Field): Variable['format'] {
  const type = option.get('type').text;
  if (type === 'directory') return 'folder';
  return type === 'number' || type === 'boolean' || type === 'file' ? type : undefined;
}
