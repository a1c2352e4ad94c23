import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { folder } from '@plugproof/testkit';
import { NAMESPACES, needsOnLinux } from './helpers.ts';

const SCRIPT = fileURLToPath(new URL('few-descriptors.ts', import.meta.url));

/** Runs the script in a process group of its own, so that a signal to that group cannot reach the tests. */
async function launches(options, setUp = ':') {
  const TMPDIR = folder();
  chmodSync(TMPDIR, 0o755);
  const hostEnv = { PATH: process.env.PATH, TMPDIR };
  const env = { ...process.env, LAUNCH_OPTIONS: JSON.stringify({ ...options, command: 'true', hostEnv }) };
  const line = `${setUp}; ulimit -n 500; exec "$0" --import tsx "$1"`;
  const child = spawn('bash', ['-c', line, process.execPath, SCRIPT], { env, detached: true });
  const [exit, stdout, stderr] = await Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
  assert.deepEqual(exit, [0, null], stderr);
  assert.deepEqual(readdirSync(TMPDIR), []);
  return stdout.trim().split('\n');
}

for (const [backend, needed] of Object.entries({ none: needsOnLinux('bash'), ...NAMESPACES })) {
  test(`${backend}: too few file descriptors end the launch, and not the caller`, needed, async () => {
    const ends = await launches({ backend, inbound: true });
    assert.deepEqual([ends.shift(), ends.pop()], ['exit 0', 'exit 0']);
    assert.ok(ends.length > 0);
    for (const end of ends) assert.match(end, /^SandboxError .*too many open files/);
  });
}

test('an inherited descriptor above the limit is named', needsOnLinux('bash'), async () => {
  const [end] = await launches({ backend: 'none' }, 'exec 600</dev/null');
  assert.match(end, /^SandboxError .*descriptor 600 is too high for the limit on open files/);
});
