import { spawnSync } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
export const CLI = join(ROOT, 'apps/cli/dist/plugproof.cjs');

/** Runs a tool of the workspace and gives its exit code. Its output goes to stderr unless `stdio` says otherwise. */
export function attempt(command, args, { cwd = ROOT, stdio = ['ignore', 2, 2], env = {} } = {}) {
  const { status, error } = spawnSync(command, args, {
    cwd,
    stdio,
    // On Windows, npx and the tools in node_modules/.bin are batch files.
    shell: process.platform === 'win32' && command !== process.execPath,
    env: {
      ...process.env,
      PATH: [join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter),
      TURBO_TELEMETRY_DISABLED: '1',
      TURBO_NO_UPDATE_NOTIFIER: '1',
      // turbo's hashes cover this variable, so nothing that one Node built is reused under another.
      PLUGPROOF_NODE_VERSION: process.version,
      ...env,
    },
  });
  if (error) console.error(`${command}: ${error.message}`);
  return status ?? 1;
}

/** Like `attempt`, but ends this script if the tool fails. */
export function run(command, args, options) {
  const status = attempt(command, args, options);
  if (status !== 0) process.exit(status);
}
