import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, plugproof, REPOSITORY } from '@plugproof/testkit';

// The files in stored/v1 were written by the first release and are never regenerated: every later one must open them.
const cwd = folder();
cpSync(join(REPOSITORY, 'test/stored/v1'), cwd, { recursive: true });
const run = (...args) => plugproof([...args, '--format', 'json'], { cwd, env: { XDG_STATE_HOME: join(cwd, 'state') } });

test('a version 1 report opens whole, and its gaps get their codes', async () => {
  const stored = JSON.parse(readFileSync(join(cwd, 'report.json'), 'utf8'));
  const codes = ['tools-not-called'];
  assert.deepEqual((await run('report', 'report.json')).json(), {
    ...stored,
    notChecked: stored.notChecked.map((gap, index) => ({ ...gap, code: codes[index] })),
  });
});

test('version 1 evidence and its audit log verify', async () => {
  const { code, stdout } = await run(
    'verify',
    'evidence.sigstore.json',
    '--key',
    'release.pub',
    '--target',
    'notes',
    '--audit',
    'audit.jsonl',
  );
  assert.equal(code, 0, stdout);
});

test('a version 1 configuration is read, and its remembered approval holds', async () => {
  const { decision, approval } = (await run('plan')).json();
  assert.deepEqual([decision, approval], ['review', 'remembered']);
});
