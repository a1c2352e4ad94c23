import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, plugproof, REPOSITORY } from '@plugproof/testkit';
import { writeFiles } from '@plugproof/testkit/folders';
import { user } from '@plugproof/testkit/locking';
import { needsLinux } from '@plugproof/testkit/packages';
import { startRegistry } from '@plugproof/testkit/registry';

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

test('a version 1 lock is served, and its acceptance holds', needsLinux, async (t) => {
  const stored = (...path) => readFileSync(join(REPOSITORY, 'test/stored/lock-v1', ...path));
  const registry = await startRegistry();
  t.after(registry.close);
  for (const name of ['tide-table', 'tides-mcp'])
    await registry.publish(
      { 'package.json': JSON.parse(stored(name, 'package.json')) },
      { tarball: stored(name, 'package.tar.gz') },
    );
  const me = user(registry.env, folder({ 'plugproof.lock': stored('plugproof.lock') }));
  const id = createHash('sha256').update(join(me.cwd, 'plugproof.lock')).digest('hex').slice(0, 16);
  writeFiles(me.home, { [`.local/state/plugproof/servers/tides-${id}/accepted.json`]: stored('accepted.json') });
  const host = me.serve('tides', { env: { TIDE_KEY: 'key' } });
  assert.equal((await host.initialize()).result?.instructions, 'Tides are in metres.');
  assert.deepEqual([await host.tools(), await host.call('tide')], [['tide'], 'table 1.0.0']);
  await host.close();
});
