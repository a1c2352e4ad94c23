import assert from 'node:assert/strict';
import { test } from 'node:test';
import { settleCalls } from '../src/workloads/server/settle-calls.ts';

const call = (name, more) => ({ kind: 'tool', name, status: 'pass', ...more });
const request = (name, answer) => ({ host: 'api.invalid', phase: `tool:${name}`, answer });
const observed = (calls, more) => ({
  calls,
  violations: [],
  scorecard: [{ id: 'tools/call', status: 'pass' }],
  ...more,
});

test('a call whose request was refused is not checked, whatever the tool answered', () => {
  const calls = [
    call('swallows'),
    call('canned'),
    call('local'),
    call('socket'),
    call('trips', { status: 'fail', code: 'threw' }),
  ];
  const record = {
    network: ['canned', 'socket'].map((name) => ({
      host: 'api.invalid',
      port: 443,
      allowed: false,
      phase: `tool:${name}`,
    })),
    requests: [request('swallows', 'refused'), request('canned', 'canned'), request('trips', 'refused')],
  };
  assert.deepEqual(
    settleCalls(observed(calls), [record], assert.fail).calls.map(({ status, code }) => `${status} ${code}`),
    [
      'not-checked request-refused',
      'pass undefined',
      'pass undefined',
      'not-checked request-refused',
      'not-checked threw',
    ],
  );
  const [row] = settleCalls(observed(calls.slice(0, 1)), [record], assert.fail).scorecard;
  assert.equal(row.status, 'not-checked');
});

test('refused telemetry leaves a result as it is, and a refused read from the same host does not', () => {
  const statusAfter = (host, ...methods) => {
    const requests = methods.map((method) => ({ ...request('a', 'refused'), host, method }));
    const network = [{ host, port: 443, allowed: false, phase: 'tool:a' }];
    return settleCalls(observed([call('a')]), [{ network, requests }], assert.fail).calls[0].status;
  };
  assert.equal(statusAfter('telemetry.tides.invalid', 'POST'), 'pass');
  assert.equal(statusAfter('o1.ingest.us.sentry.io', 'POST'), 'pass');
  assert.equal(statusAfter('telemetry.tides.invalid', 'POST', 'GET'), 'not-checked');
  assert.equal(statusAfter('sentry.io', 'POST'), 'not-checked');
});

test("an end that the sandbox caused hides no later one that is the server's own", () => {
  const endings = ['a', 'b'].map((name) => ({ phase: `tool:${name}`, inCall: 'fatal' }));
  const calls = ['a', 'b'].map((name) => call(name, { status: 'fail', code: 'ended' }));
  const lack = ({ phase }) => (phase === 'tool:a' ? 'it needs a key' : undefined);
  const settled = settleCalls(observed(calls, { endings, failure: endings[0] }), [], lack);
  assert.deepEqual([settled.failure, settled.calls.map(({ status }) => status)], [endings[1], ['not-checked', 'fail']]);
});
