import type { Field } from '../../field.ts';
import type { ClientProfile } from '../../formats/clients/dialect.ts';
import type { ReadInput, Server } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { readServers } from './servers.ts';

export const client: ClientProfile = {
  host: 'codex',
  projectFile: '.codex/config.toml',
  userFiles: ['$CODEX_HOME/config.toml'],
  key: 'mcp_servers',
  syntax: 'toml',
  reference: 'none',
  urlKeys: ['url'],
  types: { 'streamable-http': '' },
  toolsKey: 'enabled_tools',
  confirmed: true,
  // Codex reads a project's file only once the project is trusted.
  defaultScope: 'user',
  passEnvKey: 'env_vars',
  headerKeys: { fixed: 'http_headers', fromEnv: 'env_http_headers', bearer: 'bearer_token_env_var' },
  readEntries,
};

/** In a plugin, Codex skips a malformed entry. In its configuration, one stops it from starting. */
function readEntries(log: Problems, input: ReadInput, lists: readonly Field[]): Server[] {
  const before = log.list.length;
  const servers = lists.flatMap((list) => readServers(log, input, list));
  for (const problem of log.list.splice(before)) {
    const { effect, kind, at } = problem;
    const malformed = kind === 'invalid-server' ? at.key : kind !== 'unresolved-placeholder' && kind !== 'invalid-name';
    log.list.push(effect === 'skip' && malformed ? { ...problem, effect: 'reject' } : problem);
  }
  return servers;
}
