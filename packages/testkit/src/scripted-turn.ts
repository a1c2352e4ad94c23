import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CLI } from './cli.ts';
import { installOf, nestingHosts, realHosts } from './hosts.ts';
import { findProgram } from './programs.ts';

const SCRIPTS = join(import.meta.dirname, 'scripted');

/**
 * One turn of the real `claude` or `codex`, confined, in which a scripted model calls each of `tools` on the plugin's
 * `server`. The plugin is a folder of `marketplace`, which Codex must know as `local`. Claude Code has to ask before it
 * calls the tools in `unapproved`. Gives the host's own `events`, and its `requests` to the model.
 */
export const scriptedTurn = (host, turn) =>
  runScript(realHosts(SCRIPTS, turn.marketplace, installOf(host)), 'turn.mjs', host, turn);

/**
 * A scratch home and project in which each of `programs` can start the built CLI. In a `turn`, one starts in `cwd`
 * with the `servers` that its own files name, a scripted model makes `calls`, a map from a label to
 * `{ server, tool, input }`, and the host is then killed. Claude Code also offers `roots`.
 * `scripted/configured-turn.mjs` says what a turn gives.
 */
export function configuredHosts(...programs) {
  const hosts = nestingHosts(SCRIPTS, dirname(CLI), ...programs.map(installOf));
  return { ...hosts, turn: (host, { env, ...turn }) => runScript(hosts, 'configured-turn.mjs', host, turn, env) };
}

async function runScript({ start }, script, host, turn, env) {
  const child = start(
    'node',
    [join(SCRIPTS, script), host, realpathSync(findProgram(host)), JSON.stringify(turn)],
    env,
  );
  child.stdin.end();
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  if (!stdout) throw new Error(`the turn of ${host} failed: ${stderr.slice(-2000)}`);
  return JSON.parse(stdout);
}
