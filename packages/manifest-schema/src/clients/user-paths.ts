import { join } from 'node:path';

type Environment = Readonly<Record<string, string | undefined>>;

/** A `userFiles` path of `CLIENTS` for the user that `env` describes. Undefined when it names no home folder. */
export function userPath(pattern: string, env: Environment, platform: string = process.platform): string | undefined {
  const home = (platform === 'win32' && env.USERPROFILE) || env.HOME;
  const inHome = (...parts: string[]) => (home ? join(home, ...parts) : undefined);
  const applications: Environment = {
    darwin: inHome('Library', 'Application Support'),
    win32: env.APPDATA || inHome('AppData', 'Roaming'),
  };
  const roots: Environment = {
    '~': inHome(),
    APP: platform in applications ? applications[platform] : env.XDG_CONFIG_HOME || inHome('.config'),
    $CODEX_HOME: env.CODEX_HOME || inHome('.codex'),
    // By default this one file lies beside the folder, not in it.
    $CLAUDE_CONFIG_DIR: env.CLAUDE_CONFIG_DIR || (pattern.endsWith('/.claude.json') ? inHome() : inHome('.claude')),
  };
  const [first = '', ...rest] = pattern.split('/');
  const root = roots[first];
  return root === undefined ? undefined : join(root, ...rest);
}
