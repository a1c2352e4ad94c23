import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, REPOSITORY } from '@plugproof/testkit';
import { isReachable } from '../src/machine/binds.ts';
import { NAMESPACES } from './helpers.ts';

const NOBODY = 65534;

function options() {
  if (process.getuid?.() !== 0) return { skip: 'the other suites already run as an ordinary user' };
  const open = [import.meta.filename, process.execPath].every(isReachable);
  return open ? NAMESPACES.bubblewrap : { skip: 'only root can reach this checkout or this Node' };
}

for (const suite of ['contract', 'egress', 'image', 'intercept', 'observation']) {
  test(`the ${suite} suite passes as an ordinary user`, options(), () => {
    const home = folder();
    chmodSync(home, 0o777);
    const env = { PATH: process.env.PATH, HOME: home, SANDBOX_BACKENDS: 'bubblewrap,unshare' };
    const args = ['--import', 'tsx', '--test-reporter=tap', join(import.meta.dirname, `${suite}.test.ts`)];
    const child = spawnSync(process.execPath, args, {
      cwd: REPOSITORY,
      env,
      uid: NOBODY,
      gid: NOBODY,
      encoding: 'utf8',
    });
    assert.equal(child.status, 0, child.stdout + child.stderr);
    assert.match(child.stdout, /^# pass ([5-9]|\d\d)/m);
  });
}
