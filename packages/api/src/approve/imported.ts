import { PlugproofError } from '@plugproof/core';
import { allowsUrl } from '@plugproof/core/internal';
import type { ConfigServer } from '@plugproof/manifest-schema';
import { nameFor } from './typed.ts';
import type { ServerToApprove } from './types.ts';

/** A registry entry's server, for `approve`. The entry is a file, so each secret and URL that it asks for must be typed too. */
export function fromRegistryEntry(
  name: string,
  server: ConfigServer,
  variables: readonly string[],
  typed: Pick<ServerToApprove, 'serverEnv' | 'allowHosts'>,
): ServerToApprove {
  const {
    command = '',
    args = [],
    env = {},
    url,
    headers = {},
    serves,
    allowedTools,
    allowHosts: [host] = [],
  } = server;
  const given = (typed.serverEnv ?? []).map((each) => each.split('=')[0]);
  const isAllowed = url === undefined || (URL.canParse(url) && allowsUrl(typed.allowHosts ?? [], new URL(url)));
  const missing = [
    ...variables.filter((variable) => !given.includes(variable)).map((variable) => `--env ${variable}`),
    ...(isAllowed ? [] : [`--allow-host ${host ?? 'HOST'}`]),
  ];
  if (missing.length > 0)
    throw new PlugproofError('refused', `the entry of ${name} asks for what you have not granted`, {
      hint: `To grant it, add ${missing.join(' ')}`,
    });
  const start: ServerToApprove =
    url === undefined
      ? {
          command: [command, ...args],
          serves: serves?.url,
          serverEnv: Object.entries(env).map(([key, value]) => `${key}=${value}`),
        }
      : { target: url, headers: Object.entries(headers).map(([key, value]) => `${key}: ${value}`) };
  return { ...start, name: nameFor(name), tools: allowedTools };
}
