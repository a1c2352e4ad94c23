import { HOST_NAMES, type HostId, type JsonObject, PlugproofError } from '@plugproof/core';
import type { ConfigServer } from '@plugproof/manifest-schema';
import { HOSTS } from '@plugproof/manifest-schema/internal';
import { REFERENCE, referencesIn, referenceTo } from './references.ts';

export interface ClientEntry {
  readonly entry: JsonObject;
  /** What the host's file cannot say. */
  readonly notes: readonly string[];
}

const cannot = (host: HostId, reason: string, hint?: string) =>
  new PlugproofError('refused', `${HOST_NAMES[host]} cannot be given this server: ${reason}`, { hint });

/** A server as one host spells it in `file`. Throws `refused` when the host has no way to say it. */
export function inDialect(host: HostId, server: ConfigServer, file = ''): ClientEntry {
  const { toolsKey, bareReferences, referencesOnlyIn } = HOSTS[host].client;
  const reference = referencesOnlyIn && !file.includes(referencesOnlyIn) ? 'none' : HOSTS[host].client.reference;
  if (server.serves)
    throw cannot(
      host,
      'the package serves HTTP, and a host starts only stdio servers',
      'Choose a stdio package with --variant, if there is one.',
    );
  const notes: string[] = [];
  const fields =
    server.url === undefined ? local(host, server, reference !== 'none', notes) : remote(host, server, server.url);
  const text = JSON.stringify(fields);
  const [stray] = reference === 'none' ? referencesIn(text) : [];
  if (stray)
    throw cannot(
      host,
      `it has no way to put the variable ${stray} there, and a secret is never written out`,
      referencesOnlyIn && `Only its editor extension replaces ${referenceTo(stray)}: add the server there by hand.`,
    );
  if (bareReferences && /\$[A-Za-z_]/.test(text))
    throw cannot(host, 'a value has $NAME in it, which it would fill from your environment');
  if (server.allowedTools && !toolsKey)
    notes.push(`${HOST_NAMES[host]} has no list of allowed tools in this file, so it offers all of them`);
  return {
    entry: {
      ...JSON.parse(reference === 'plain' ? text.replace(REFERENCE, '${$1}') : text),
      ...(toolsKey && server.allowedTools && { [toolsKey]: server.allowedTools }),
    },
    notes,
  };
}

const ifAny = (key: string, pairs: readonly (readonly [string, string])[]) =>
  pairs.length > 0 && { [key]: Object.fromEntries(pairs) };

function local(
  host: HostId,
  { command, args, env = {} }: ConfigServer,
  canRefer: boolean,
  notes: string[],
): JsonObject {
  const { referencesOnlyIn, stdioType, passEnvKey } = HOSTS[host].client;
  const passed = canRefer ? [] : Object.keys(env).filter((name) => env[name] === referenceTo(name));
  if (referencesOnlyIn && passed.length > 0)
    notes.push(
      `the CLI of ${HOST_NAMES[host]} passes ${passed.join(', ')} on from your environment; for its editor extension, add \${env:NAME} under "env" by hand`,
    );
  else if (!passEnvKey && passed.length > 0)
    notes.push(
      `${HOST_NAMES[host]} cannot refer to your environment, so ${passed.join(', ')} must be added under "env" in its file by hand`,
    );
  return {
    ...(stdioType && { type: stdioType }),
    command,
    args,
    ...ifAny(
      'env',
      Object.entries(env).filter(([name]) => !passed.includes(name)),
    ),
    ...(passEnvKey && passed.length > 0 && { [passEnvKey]: passed }),
  };
}

function remote(host: HostId, { transport = 'streamable-http', headers = {} }: ConfigServer, url: string): JsonObject {
  const { types, urlKeys, headerKeys } = HOSTS[host].client;
  const [type, key] = [types[transport], urlKeys[0]];
  if (key === undefined)
    throw cannot(
      host,
      'its file takes no remote server',
      'Add the URL as a connector in the application, or use --registry-source package.',
    );
  if (type === undefined) throw cannot(host, `it does not speak the ${transport} transport`);
  if (!headerKeys) return { ...(type && { type }), [key]: url, ...ifAny('headers', Object.entries(headers)) };

  const fixed: [string, string][] = [];
  const fromEnvironment: [string, string][] = [];
  let bearer: string | undefined;
  for (const [name, value] of Object.entries(headers)) {
    const [variable] = referencesIn(value);
    if (variable && value === referenceTo(variable)) fromEnvironment.push([name, variable]);
    else if (variable && /^authorization$/i.test(name) && value === `Bearer ${referenceTo(variable)}`)
      bearer = variable;
    else fixed.push([name, value]);
  }
  return {
    [key]: url,
    ...(bearer && { [headerKeys.bearer]: bearer }),
    ...ifAny(headerKeys.fixed, fixed),
    ...ifAny(headerKeys.fromEnv, fromEnvironment),
  };
}
