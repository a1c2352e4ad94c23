import assert from 'node:assert/strict';
import { test } from 'node:test';
import { behaviourLines } from '../src/summary/behaviour.ts';
import { behaviour } from './reports.ts';

test('attempts read as attempts, and what was not seen comes with the span that was watched', () => {
  const phase = 'listing';
  const seen = behaviour({
    sockets: [{ path: '/run/a', action: 'connect', phase }],
    programs: [{ program: 'helper', args: [], failed: true, phase }],
    writes: [{ path: '/usr/a', outcome: 'refused', action: 'delete', phase }],
    watched: { until: 'exit', graceMs: 500 },
  });
  assert.deepEqual(
    behaviourLines(seen, 4).map(({ text }) => text),
    [
      'tried to reach the Unix socket /run/a, during listing',
      'tried to start helper, during listing',
      'tried to delete /usr/a (refused), during listing',
      'observed no credential reads',
      'watched only from start to exit, with 0.5 s of grace after the last request',
    ],
  );
});
