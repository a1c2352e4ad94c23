import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { folder, REPOSITORY } from '@plugproof/testkit';
import { isReachable } from '../src/machine/binds.ts';
import { NAMESPACES } from './helpers.ts';

const NOBODY = 65534;

function options() {
  if (process.getuid?.() !== 0) return { skip: 'the other suites already run as an ordinary user' };
  const open = [import.meta.filename, process.execPath].every(isReachable);
  return open ? NAMESPACES.bubblewrap : { skip: 'only root can reach this checkout or this Node' };
}

// Much of each suite is spent waiting, so two run at once.
describe('as an ordinary user', { ...options(), concurrency: 2 }, () => {
  for (const suite of ['contract', 'observation', 'egress', 'intercept', 'image']) {
    test(`the ${suite} suite passes`, async () => {
      const home = folder();
      chmodSync(home, 0o777);
      const env = { PATH: process.env.PATH, HOME: home, SANDBOX_BACKENDS: 'bubblewrap,unshare' };
      const args = ['--import', 'tsx', '--test-reporter=tap', join(import.meta.dirname, `${suite}.test.ts`)];
      const asNobody = { cwd: REPOSITORY, env, uid: NOBODY, gid: NOBODY };
      const { stdout } = await promisify(execFile)(process.execPath, args, asNobody).catch((error) =>
        assert.fail(error.stdout + error.stderr),
      );
      assert.match(stdout, /^# pass ([5-9]|\d\d)/m);
    });
  }
});
