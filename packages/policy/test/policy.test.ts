import assert from 'node:assert/strict';
import { test } from 'node:test';
import { admit, assembleReport, buildPlan, decide, sealPlan } from '@plugproof/policy';

test('fail comes before refused, and refused before incomplete', () => {
  const grounds = { findings: [], notChecked: [], failOn: 'error' };
  const [error, warning, gap] = [
    { findings: [{ severity: 'error' }] },
    { findings: [{ severity: 'warning' }] },
    { notChecked: [{ required: true }] },
  ];
  for (const [given, expected] of [
    [{}, 'pass'],
    [{ ...warning, notChecked: [{}] }, 'pass'],
    [{ ...warning, failOn: 'warning' }, 'fail'],
    [gap, 'incomplete'],
    [{ ...gap, refused: true }, 'refused'],
    [{ ...gap, ...error, refused: true }, 'fail'],
    [{ others: ['pass', 'incomplete'] }, 'incomplete'],
  ]) {
    assert.equal(decide({ ...grounds, ...given }), expected);
  }
});

const server = (name, more) => ({
  ...{ target: '.', name, hosts: [], launch: { kind: 'bin', bin: name, args: [], env: {} }, variables: [], mounts: [] },
  ...{ values: {}, secrets: [], allowHosts: [], objections: [], ...more },
});
const planOf = (...servers) =>
  sealPlan(buildPlan(servers, { backend: { value: 'auto', from: 'flag' }, limits: {}, observe: true }), []);
const started = ({ servers }) => servers.flatMap((leave) => leave.server?.name ?? []);

test('a denied server is refused alone, and a missing approval starts none', () => {
  const denied = planOf(server('a'), server('b', { objections: ['no'] }));
  assert.deepEqual(started(admit(denied, { digest: denied.digest })), ['a']);
  const asking = planOf(server('a'), server('b', { secrets: [{ value: 'KEY', from: 'file' }] }));
  assert.deepEqual(started(admit(asking, {})), []);
  assert.deepEqual(started(admit(asking, {}, ({ name }) => name === 'a')), ['a']);
  assert.deepEqual(started(admit(asking, { remembered: new Set([asking.servers[1].digest]) })), ['a', 'b']);
});

test('compatibility does not read as a pass beside a host that drops a part', () => {
  const statusWith = (targeted, findings) => {
    const target = {
      path: '.',
      areas: [{ area: 'compatibility' }],
      compatibility: [{ host: 'codex', status: 'partial', targeted }],
      servers: [],
    };
    const report = assembleReport({
      failOn: 'error',
      findings,
      waived: [],
      notChecked: [],
      rules: [],
      targets: [target],
    });
    return report.targets[0].areas.at(-1).status;
  };
  const error = { rule: 'manifest/missing-field', severity: 'error', target: '.' };
  assert.deepEqual([statusWith(true, [error]), statusWith(true, []), statusWith(false, [])], ['fail', 'warn', 'pass']);
});
