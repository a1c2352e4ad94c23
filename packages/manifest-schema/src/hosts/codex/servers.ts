import type { Launch, Variable } from '@plugproof/core';
import { mapValues, type Word } from '@plugproof/core/internal';
import { canStart } from '../../entry-file.ts';
import type { Field } from '../../field.ts';
import type { DeclaredServer, ReadInput, Server } from '../../model.ts';
import { inside } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { asWritten, declaredServer, hasEndpoint, isUsable, locatedMap, serverEntries } from '../../servers.ts';
import { expectOneOf, expectType, expectTypes, quote, unknownKeys } from '../../shape.ts';
import { PACKAGE, PROJECT, variable, word } from '../../words.ts';
import { CWD_FIX, checkPlaceholders } from './placeholders.ts';

const TYPES = {
  command: 'string',
  args: 'strings',
  env: 'stringMap',
  env_vars: 'list',
  cwd: 'string',
  url: 'string',
  http_headers: 'stringMap',
  env_http_headers: 'stringMap',
  bearer_token_env_var: 'string',
  oauth: 'object',
  oauth_resource: 'string',
  enabled: 'boolean',
  required: 'boolean',
  startup_timeout_sec: 'number',
  startup_timeout_ms: 'number',
  tool_timeout_sec: 'number',
  enabled_tools: 'strings',
  disabled_tools: 'strings',
  scopes: 'strings',
  tools: 'object',
} as const;
const NOT_WITH = {
  command: [
    'url',
    'http_headers',
    'env_http_headers',
    'bearer_token_env_var',
    'bearer_token',
    'oauth',
    'oauth_resource',
  ],
  url: ['args', 'env', 'env_vars', 'cwd', 'bearer_token'],
};

const isSet = ({ value }: Field) => value !== undefined && value !== null;

/** The servers of an `.mcp.json`, or of the object that stands in the manifest. */
export function readServers(log: Problems, input: ReadInput, root: Field): Server[] {
  return serverEntries(log, root, 'skip').map((entry) => {
    const own = log.forServer(entry.name);
    const declared = declaredServer(entry, { headers: entry.get('http_headers').present ? 'http_headers' : 'headers' });
    const disabled = entry.get('enabled').value === false;
    const listed = isListed(own, entry) && !disabled;
    const variables: Variable[] = [];
    const launch = listed && isStartable(own, entry, declared) ? launchOf(entry, declared, variables) : undefined;
    const starts = launch?.kind !== 'stdio' || canStart(own, input, launch, declared, { relativeFix: () => CWD_FIX });
    const [seconds, ms] = [entry.get('startup_timeout_sec').value, entry.get('startup_timeout_ms').value];
    return {
      name: entry.name,
      format: 'codex',
      hosts: log.hosts,
      at: entry.keyAt,
      declared,
      words: starts ? launch : undefined,
      ...(disabled && { disabled }),
      variables,
      startupTimeoutMs: typeof seconds === 'number' ? seconds * 1000 : typeof ms === 'number' ? ms : undefined,
    };
  });
}

function isListed(log: Problems, entry: Field): boolean {
  if (!expectType(log, entry, 'object', 'skip') || !hasEndpoint(log, entry, 'skip')) return false;
  if (!expectTypes(log, entry, TYPES, 'skip', { nullable: true })) return false;
  const mode = entry.get('default_tools_approval_mode');
  if (isSet(mode) && !expectOneOf(log, mode, ['auto', 'prompt', 'writes', 'approve'], 'skip')) return false;
  const kind = isSet(entry.get('command')) ? 'command' : 'url';
  const clash = NOT_WITH[kind].map((key) => entry.get(key)).find(isSet);
  if (clash)
    log.add(
      'skip',
      'invalid-server',
      clash.keyAt,
      `a server with "${kind}" cannot have "${clash.name}"`,
      `Remove "${clash.name}".`,
    );
  else unknownKeys(log, entry, [...Object.keys(TYPES), 'auth'], undefined);
  return !clash;
}

/** Codex lists an entry that fails these, and then cannot start it. */
function isStartable(log: Problems, entry: Field, declared: DeclaredServer): boolean {
  if (!/^[\w:@/.-]+$/.test(entry.name)) {
    const fix = 'Use letters, digits and - _ : @ / . only.';
    log.add(
      'skip',
      'invalid-name',
      entry.keyAt,
      `a server called ${quote(entry.name)} is listed, but never started`,
      fix,
    );
    return false;
  }
  const headers = entry.get('headers');
  const own = ['http_headers', 'env_http_headers', 'bearer_token_env_var'].some((key) => entry.get(key).present);
  if (declared.url && headers.members().length > 0 && !own) {
    const fix = 'Use "http_headers" for fixed values, and "bearer_token_env_var" or "env_http_headers" for secrets.';
    log.add('objection', 'ignored-field', headers.keyAt, '"headers" is ignored, so these are never sent', fix);
  }
  return (
    isUsable(log, declared) && checkPlaceholders(log, { ...declared, headers: locatedMap(entry.get('http_headers')) })
  );
}

function launchOf(entry: Field, declared: DeclaredServer, variables: Variable[]): Launch<Word> {
  const use = (name: string, required: boolean, secret?: boolean) => {
    variables.push({ name, required, secret });
    return variable(name);
  };
  if (declared.command) {
    const passed = entry
      .get('env_vars')
      .items()
      .flatMap((item) => item.text ?? item.get('name').text ?? []);
    return {
      kind: 'stdio',
      command: asWritten(declared.command),
      args: declared.args.map(asWritten),
      env: {
        ...Object.fromEntries(passed.map((name) => [name, use(name, false)])),
        ...mapValues(declared.env, asWritten),
      },
      cwd: workingFolder(declared.cwd?.value),
    };
  }
  const headers = mapValues(locatedMap(entry.get('http_headers')), asWritten);
  for (const { name, text } of entry.get('env_http_headers').members())
    if (text) headers[name] = use(text, false, true);
  const token = entry.get('bearer_token_env_var').text;
  if (token) headers.Authorization = word('Bearer ', use(token, true, true));
  return { kind: 'remote', url: word(declared.url?.value ?? ''), transport: 'streamable-http', headers };
}

function workingFolder(cwd: string | undefined): Word {
  if (cwd === undefined) return PROJECT;
  if (cwd.startsWith('/')) return word(cwd);
  const below = inside(cwd) ?? cwd;
  return word(PACKAGE, below && `/${below}`);
}
