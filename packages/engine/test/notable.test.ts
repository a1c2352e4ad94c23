import assert from 'node:assert/strict';
import { test } from 'node:test';
import { notableBehaviour } from '../src/workloads/install-script/notable.ts';

test('a program in /tmp passes for a build tool only if the script did not put it there', () => {
  const started = ['/tmp/tools/bin/node', '/tmp/made/node', '/tmp/moved/bin/gcc'];
  const writes = ['/tmp/made/node', '/tmp/moved'].map((path) => ({ path, outcome: 'written' }));
  const programs = started.map((program) => ({ program, args: [] }));
  const notable = notableBehaviour({ network: [], credentials: [], leaks: [], writes, programs }, 'install');
  assert.deepEqual(
    notable.programs.map(({ program }) => program),
    started.slice(1),
  );
});
