import { spawn } from 'node:child_process';
import type { Cleanup } from '../cleanup.ts';

/** If we are killed, the engine may still be creating a container. So they are removed at once, and again a little later. */
const SCRIPT = `
const [program, ...args] = process.argv.slice(1);
const remove = () => require('node:child_process').spawnSync(program, args, { stdio: 'ignore', windowsHide: true });
process.stdin.on('error', () => {}).on('close', () => { remove(); setTimeout(remove, 1000); }).resume();`;

/** Runs `removal` should we be killed. Windows has no shell for the usual janitor, and a container is not our child. */
export function removeIfKilled(removal: readonly string[], env: NodeJS.ProcessEnv, cleanup: Cleanup): void {
  // Windows ends a child along with us unless it is detached.
  const options = { env, detached: true, windowsHide: true };
  const janitor = spawn(process.execPath, ['-e', SCRIPT, ...removal], {
    ...options,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  janitor.on('error', () => {});
  cleanup.add(() => janitor.pid && janitor.kill());
}
