import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folder, plugproof } from '@plugproof/testkit';
import { startRegistry } from '@plugproof/testkit/registry';
import { FIXTURES, PUBLISHED } from './fixtures.ts';

// A digest covers the modes of files.
process.umask(0o022);
const registry = await startRegistry({ packages: PUBLISHED });

/** Drops what depends on the machine, the clock or the version of plugproof. */
function portable(key, value) {
  if (key === 'tool' && value?.name === 'plugproof') return { ...value, version: undefined };
  if (key === 'sandbox' && value?.verified)
    return { ...value, backend: undefined, checks: undefined, runtime: undefined };
  return key === 'enforcement' || key === 'time' ? undefined : value;
}

/** Gives a function that runs the CLI in a fresh copy of a fixture, and returns its exit code and JSON. */
export function runnerFor(name) {
  const cwd = folder(FIXTURES[name].files);
  const env = { ...registry.env, ECHO_TOKEN: 'correct-horse-battery' };
  return async (line) => {
    const [command, ...args] = line.split(' ');
    const file = args.includes('--output') && args[args.indexOf('--output') + 1];
    const { code, stdout, stderr } = await plugproof([command, ...(file ? [] : ['--format', 'json']), ...args], {
      cwd,
      env,
    });
    if (!stdout) throw new Error(`plugproof ${line}: exit ${code}: ${stderr}`);
    return { code, json: JSON.parse(file ? readFileSync(join(cwd, file), 'utf8') : stdout, portable) };
  };
}

/** Each line of a fixture's file is one run: `{ line, code, json }`. */
export const storedPath = (name) => join(import.meta.dirname, `${name}.jsonl`);
