import assert from 'node:assert/strict';
import { test } from 'node:test';
import { admitWorkloads, allowsGuesses, permitGuess, permitInstallScript, planWorkloads } from '../src/internal.ts';

const typed = (value) => ({ value, from: 'flag' });

function permitFor(more = {}, { backend = 'auto', approval = {} } = {}) {
  const request = {
    ...{ id: 'a', kind: 'server', name: 'a', target: '.', launch: { kind: 'bin', bin: 'a', args: [], env: {} } },
    ...{ values: {}, variables: [], secrets: [], allowHosts: [], objections: [], installs: [], mounts: [] },
    ...more,
  };
  const plan = planWorkloads([request], { backend: typed(backend), limits: {} }, {});
  return admitWorkloads({ ...plan, digest: 'sha256:a' }, approval).permits[0];
}

const shared = (writable) => ({ sharedPaths: [{ path: '/keys', writable }] });

test('a guess is allowed only where nothing outside can be reached or changed, and no approval names the launch', () => {
  for (const permit of [permitFor(), permitFor(shared(false))]) assert.ok(allowsGuesses(permit));
  for (const permit of [
    permitFor({ secrets: [typed('KEY')] }),
    permitFor({ allowHosts: [typed('a.invalid')] }),
    permitFor(shared(true)),
    permitFor({}, { backend: 'none' }),
    permitFor({}, { backend: 'custom' }),
    permitFor({}, { approval: { digest: 'sha256:a' } }),
  ]) {
    assert.ok(!allowsGuesses(permit));
    assert.throws(() => permitGuess(permit, {}), /allows none/);
  }
});

test('a guess adds no grant', () => {
  const { workload } = permitGuess(permitFor(), { values: { KEY: ['x'] }, network: ['a.invalid'], secrets: ['KEY'] });
  assert.deepEqual([workload.values, workload.network, workload.secrets], [{ KEY: ['x'] }, [], []]);
});

test('with a writable mount, no tool is called unless it is named', () => {
  assert.deepEqual(
    [shared(false), shared(true)].map((more) => permitFor(more).workload.calls),
    ['read-only', 'none'],
  );
});

test('an install script keeps the network, gets nothing else, and never runs unconfined', () => {
  const grants = { ...shared(true), secrets: [typed('KEY')], allowHosts: [typed('a.invalid')], values: { A: ['b'] } };
  const { network, secrets, values, sharedPaths } = permitInstallScript(permitFor(grants), { id: 'b' }).workload;
  assert.deepEqual([network, secrets, values, sharedPaths], [['a.invalid'], [], {}, undefined]);
  assert.equal(permitInstallScript(permitFor({}, { backend: 'none' }), { id: 'b' }), undefined);
});
