import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { plugproof } from './cli.ts';
import { folder, REPOSITORY } from './folders.ts';
import { served } from './served.ts';

/** The files of `servers/steerable.mjs` as a package, which takes its answers from `tideTable`. */
export const tidesPackage = (manifest = {}) => ({
  'package.json': {
    name: 'tides-mcp',
    version: '1.0.0',
    license: 'MIT',
    keywords: ['mcp'],
    bin: 'server.mjs',
    dependencies: { 'tide-table': '^1.0.0' },
    ...manifest,
  },
  'server.mjs': readFileSync(join(REPOSITORY, 'packages/testkit/servers/steerable.mjs'), 'utf8'),
});

/** `code` may export `tide()`, `instructions` and `forecast`. */
export const tideTable = (version, code = '', manifest = {}) => ({
  'package.json': { name: 'tide-table', version, type: 'module', main: 'index.js', ...manifest },
  'index.js': `export const version = 'table ${version}';\n${code}\n`,
});

/** Someone with a home of their own, who works in `cwd`. `given` is their environment, such as a registry's. */
export function user(given, cwd = folder()) {
  const home = folder();
  const env = {
    ...given,
    HOME: home,
    XDG_CACHE_HOME: undefined,
    XDG_STATE_HOME: undefined,
    CODEX_HOME: undefined,
    CLAUDE_CONFIG_DIR: undefined,
  };
  const stateOf = (name) => {
    const servers = join(home, '.local/state/plugproof/servers');
    return join(
      servers,
      readdirSync(servers).find((each) => each.startsWith(`${name}-`)),
    );
  };
  return {
    home,
    cwd,
    stateOf,
    run: (args, more = {}) => plugproof(args, { cwd, env: { ...env, ...more } }),
    serve: (name, { env: more, ...options } = {}) => served(name, { cwd, env: { ...env, ...more }, ...options }),
    lock: () => JSON.parse(readFileSync(join(cwd, 'plugproof.lock'), 'utf8')),
    events: (name) =>
      readFileSync(join(stateOf(name), 'audit.jsonl'), 'utf8')
        .trim()
        .split('\n')
        .map(JSON.parse),
  };
}

/** When root starts the sandbox, it runs as another user. */
export function writableFolder(files) {
  const path = folder(files);
  chmodSync(path, 0o777);
  return path;
}
