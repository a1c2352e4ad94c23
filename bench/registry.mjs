import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../scripts/shell.mjs';

/** Replays what npm fetched for server-memory. It is a process of its own, since this one blocks while it times a run. */
export async function startRegistry() {
  const recording = join(ROOT, `.tools/bench/recording-${process.version}/cache`);
  const registry = spawn('node', [join(ROOT, 'bench/replay.mjs'), recording], { stdio: ['ignore', 'pipe', 'inherit'] });
  const { value: address } = await registry.stdout.iterator({ destroyOnReturn: false }).next();
  if (!address) throw new Error('The registry did not start.');
  return { address: String(address).trim(), stop: () => registry.kill() };
}
