// The digests here were printed by the first release, which ran neither hooks nor install scripts.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { gate, plan } from '@plugproof/api';
import { folder, needs } from '@plugproof/testkit';
import { needsLinux, npmServer } from '@plugproof/testkit/packages';
import { FIXTURES } from './golden/fixtures.ts';

// A digest covers the modes of files.
process.umask(0o022);

const npm = FIXTURES['npm-bin'].files;
const CASES = {
  hooks: {
    digest: 'sha256:1d64053c4582dc7e4e56341ae0becd9b0a744c108ccf8091dc541b9942036761',
    gap: 'hooks-not-run',
    files: {
      ...FIXTURES['claude-plugin'].files,
      'hooks/hooks.json': { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'echo tides' }] }] } },
    },
  },
  installScripts: {
    digest: 'sha256:466af465d715cb1460868c5c30634ac08c8c3222e3bd5e62d27961bb4269caee',
    gap: 'install-script-not-run',
    files: { ...npm, 'package.json': { ...npm['package.json'], scripts: { postinstall: 'echo built' } } },
  },
};

describe('an approval from the first release', { concurrency: 2, ...needs('strace'), ...needsLinux }, () => {
  for (const [kind, { digest, gap, files }] of Object.entries(CASES)) {
    test(`admits the server, and leaves its ${kind} not checked`, async () => {
      const options = { cwd: folder(files), requireApproval: true };
      const outcomes = ({ targets: [target] }) => [...target.servers, ...target[kind]].map(({ outcome }) => outcome);
      const older = await gate({ ...options, approve: digest });
      assert.deepEqual([older.plan.admitted, older.plan.digest], [true, digest]);
      assert.deepEqual(outcomes(older), ['probed', 'not-started']);
      assert.ok(older.notChecked.some(({ code }) => code === gap));

      const renewed = await gate({ ...options, approve: (await plan(options)).digest });
      assert.deepEqual([renewed.verdict, ...outcomes(renewed)], ['pass', 'probed', 'ran']);
    });
  }
});

test('an approval from when only read-only tools were called admits no other call', needsLinux, async () => {
  const options = { cwd: npmServer(), requireApproval: true };
  const { digest } = await plan({ ...options, call: ['read-only'] });
  const called = async (approve) => (await gate({ ...options, approve })).targets[0].servers[0].toolsCalled;
  assert.deepEqual([await called(digest), await called((await plan(options)).digest)], [1, 2]);
  assert.equal((await gate({ ...options, approve: digest, call: ['all'] })).plan.approval, 'stale');
});
