import { join } from 'node:path';
import { HOST_LIST } from './index.ts';

type Environment = Readonly<Record<string, string | undefined>>;

/** A `userFiles` path of `CLIENTS` for the user that `env` describes. Undefined when it names no home folder. */
export function userPath(pattern: string, env: Environment, platform: string = process.platform): string | undefined {
  for (const [variable, usual] of HOST_LIST.flatMap(({ movedBy = {} }) => Object.entries(movedBy))) {
    const moved = env[variable]?.trim();
    if (moved && `${pattern}/`.startsWith(`${usual}/`)) return join(moved, pattern.slice(usual.length));
  }
  const home = (platform === 'win32' && env.USERPROFILE) || env.HOME;
  const inHome = (...parts: string[]) => (home ? join(home, ...parts) : undefined);
  const applications: Environment = {
    darwin: inHome('Library', 'Application Support'),
    win32: env.APPDATA || inHome('AppData', 'Roaming'),
  };
  const roots: Environment = {
    '~': inHome(),
    APP: platform in applications ? applications[platform] : env.XDG_CONFIG_HOME || inHome('.config'),
  };
  const [first = '', ...rest] = pattern.split('/');
  const own = HOST_LIST.find((host) => first === `$${host.home?.variable}`)?.home;
  const root = own ? env[own.variable] || inHome(rest.join('/') === own.beside ? '' : own.folder) : roots[first];
  return root === undefined ? undefined : join(root, ...rest);
}
