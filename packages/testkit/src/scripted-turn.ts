import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { realHosts } from './hosts.ts';
import { findProgram } from './programs.ts';

const SCRIPTS = join(import.meta.dirname, 'scripted');

/**
 * One turn of the real `claude` or `codex`, confined, in which a scripted model calls each of `tools` on the plugin's
 * `server`. The plugin is a folder of `marketplace`, which Codex must know as `local`. Claude Code has to ask before it
 * calls the tools in `unapproved`. Gives the host's own `events`, and its `requests` to the model.
 */
export async function scriptedTurn(host, turn) {
  const program = realpathSync(findProgram(host));
  const { start } = realHosts(SCRIPTS, turn.marketplace, program.replace(/(?<=\/node_modules)\/.*/, ''));
  const child = start('node', [join(SCRIPTS, 'turn.mjs'), host, program, JSON.stringify(turn)]);
  child.stdin.end();
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  if (!stdout) throw new Error(`the turn of ${host} failed: ${stderr.slice(-2000)}`);
  return JSON.parse(stdout);
}
