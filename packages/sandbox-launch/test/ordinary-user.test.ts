import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { folder, NOBODY, needsOrdinaryUser, REPOSITORY } from '@plugproof/testkit';
import { NAMESPACES } from './helpers.ts';

function options() {
  if (process.getuid?.() !== 0) return { skip: 'the other suites already run as an ordinary user' };
  return { ...needsOrdinaryUser(), ...NAMESPACES.bubblewrap };
}

// Much of each suite is spent waiting, so two run at once.
describe('as an ordinary user', { ...options(), concurrency: 2 }, () => {
  for (const suite of ['contract', 'observation', 'egress', 'intercept', 'image']) {
    test(`the ${suite} suite passes`, async () => {
      const home = folder();
      chmodSync(home, 0o777);
      const env = { PATH: process.env.PATH, HOME: home, SANDBOX_BACKENDS: 'bubblewrap,unshare' };
      const args = ['--import', 'tsx', '--test-reporter=tap', join(import.meta.dirname, `${suite}.test.ts`)];
      const asNobody = { cwd: REPOSITORY, env, ...NOBODY };
      const { stdout } = await promisify(execFile)(process.execPath, args, asNobody).catch((error) =>
        assert.fail(error.stdout + error.stderr),
      );
      assert.match(stdout, /^# pass ([5-9]|\d\d)/m);
    });
  }
});
