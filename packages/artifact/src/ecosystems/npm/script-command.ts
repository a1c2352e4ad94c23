// How npm starts a lifecycle script. See make-spawn-args.js, set-path.js and package-envs.js in @npmcli/run-script.

import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { JsonObject } from '@plugproof/core';
import type { InstalledPackage } from '../../types.ts';
import type { InstallScript } from '../ecosystem.ts';
import { binsOf, textOrEmpty } from './manifest.ts';

/**
 * Writes down the variables that depend on which Node and npm there are. It runs inside the sandbox, since in a container
 * those are the image's. With `nodedir`, node-gyp takes this Node's headers instead of downloading them.
 */
const FIND_TOOLS = String.raw`
const fs = require('fs'), { dirname, join } = require('path');
const tried = (look) => { try { return look(); } catch {} };
const prefix = dirname(dirname(process.execPath));
const npm = [...process.env.PATH.split(':').map((bin) => join(bin, 'npm')), join(prefix, 'lib/node_modules/npm/bin/npm-cli.js')]
  .map((file) => tried(() => fs.realpathSync(file))).find((file) => file && file.endsWith('/bin/npm-cli.js'));
const version = tried(() => require(join(npm, '../../package.json')).version);
const found = {
  NODE: process.execPath,
  npm_node_execpath: process.execPath,
  npm_execpath: npm,
  npm_config_npm_version: version,
  npm_config_user_agent: ['npm/' + version, 'node/' + process.version, process.platform, process.arch, 'workspaces/false'].join(' '),
  npm_config_node_gyp: tried(() => require.resolve('node-gyp/bin/node-gyp.js', { paths: [dirname(npm)] })),
  npm_config_nodedir: fs.existsSync(join(prefix, 'include/node/common.gypi')) && prefix,
};
fs.mkdirSync(process.env.TMPDIR + '/.npm/bin', { recursive: true });
process.chdir(process.env.TMPDIR + '/.npm');
for (const [name, value] of Object.entries(found))
  if (value) fs.appendFileSync('env', 'export ' + name + "='" + value.split("'").join("'\\''") + "'\n");
if (found.npm_config_node_gyp)
  fs.writeFileSync('bin/node-gyp', '#!/bin/sh\nexec node "$npm_config_node_gyp" "$@"\n', { mode: 0o755 });
`;

/** The user's project has a package.json, and many scripts read it. */
const SET_UP = `echo '{ "name": "project", "version": "1.0.0" }' >package.json
node - <<'END'${FIND_TOOLS}END`;

/**
 * What a script leaves running gets a few seconds, or it could act unseen by not waiting for its child. Signal 0 only
 * asks whether there is another process, and inside a sandbox there are no others than the script's.
 */
const RUN = `. "$TMPDIR/.npm/env"; PATH="$1:$TMPDIR/.npm/bin:$PATH" /bin/sh -c "$npm_lifecycle_script"; status=$?
for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16; do kill -s 0 -- -1 2>/dev/null && sleep 0.25 || break; done; exit $status`;

const MAX_DEPTH = 8;

function flatten(value: unknown, name: string, depth = 0): [string, string][] {
  if (value === undefined || depth > MAX_DEPTH) return [];
  if (typeof value !== 'object' || value === null) return [[name, value === null || value === false ? '' : `${value}`]];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, `${name}_${key}`, depth + 1));
}

/** Each `node_modules/.bin` from the package's own up to the project's. */
function binFolders(folder: string, project: string): string[] {
  const parts = folder.slice(project.length).split(/(?=[\\/]node_modules[\\/])/);
  return [...parts.keys(), parts.length]
    .map((count) => join(project + parts.slice(0, count).join(''), 'node_modules/.bin'))
    .reverse();
}

export function scriptCommand(
  { folder, locked }: InstalledPackage,
  manifest: JsonObject,
  { event, command, project }: { readonly event: string; readonly command: string; readonly project: string },
): InstallScript['commandIn'] {
  const { name, version, config, engines } = manifest;
  const fields = { name, version, config, engines, bin: Object.fromEntries(binsOf(manifest)) };
  // A shell drops any other name, and no variable can hold NUL.
  const ofPackage = flatten(fields, 'npm_package').filter(([key, text]) => /^\w+$/.test(key) && !text.includes('\0'));
  const flag = (value: unknown) => (value ? '1' : '');
  return ({ home, tmp, work }) => ({
    command: '/bin/sh',
    args: ['-c', RUN, 'sh', binFolders(folder, project).join(':')],
    cwd: folder,
    setUp: SET_UP,
    env: {
      ...Object.fromEntries(ofPackage),
      INIT_CWD: work,
      JOBS: String(Math.min(4, availableParallelism())),
      npm_command: 'install',
      npm_lifecycle_event: event,
      npm_lifecycle_script: command.replaceAll('\0', ''),
      npm_package_json: join(folder, 'package.json'),
      npm_package_integrity: textOrEmpty(locked.integrity),
      npm_package_optional: flag(locked.optional),
      npm_package_peer: flag(locked.peer),
      npm_config_cache: `${home}/.npm`,
      npm_config_local_prefix: work,
      // npm itself then leaves the decoy ~/.npmrc alone, so that a read of that file is the script's.
      npm_config_userconfig: `${tmp}/.npm/npmrc`,
      npm_config_update_notifier: 'false',
      npm_config_fetch_retries: '0',
    },
  });
}
