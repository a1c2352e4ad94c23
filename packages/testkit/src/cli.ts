import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { folder, REPOSITORY } from './folders.ts';

/** The built CLI. `PLUGPROOF_CLI` names another build of it. */
export const CLI = process.env.PLUGPROOF_CLI ?? join(REPOSITORY, 'apps/cli/dist/plugproof.cjs');

/** Keeps the store of packages out of the user's own cache. */
const cache = folder();

/** Starts the CLI with a state folder of its own. `done` gives its exit code and output. */
export function startCli(args, { cwd = folder(), env = {}, ...options } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: {
      ...process.env,
      XDG_STATE_HOME: folder(),
      XDG_CACHE_HOME: cache,
      FORCE_COLOR: undefined,
      GITHUB_ACTIONS: undefined,
      ...env,
    },
    stdio: ['ignore', 'pipe', 'pipe'],
    ...options,
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name]?.setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const done = once(child, 'close').then(([code, signal]) => ({
    code,
    signal,
    ...output,
    json: () => JSON.parse(output.stdout),
  }));
  return { child, done };
}

/** Runs the CLI to its end: `{ code, stdout, stderr, json() }`. */
export const plugproof = (args, options) => startCli(args, options).done;
