import assert from 'node:assert/strict';
import { test } from 'node:test';
import { verifyCreated } from '../src/containers/verify.ts';
import { kernelChecks } from '../src/linux/checks.ts';

const NONE = '0000000000000000';

function holds(changes) {
  const fields = Object.entries({ Name: 'sh', CapPrm: NONE, CapEff: NONE, CapBnd: NONE, ...changes });
  const status = fields.map(([name, value]) => `${name}:\t${value}\n`).join('');
  return new Map(kernelChecks({ status }, () => false)).get('no capabilities');
}

test('only capabilities that an old build of bubblewrap cannot name may stay, and only in the bounding set', () => {
  const newest = '000001e000000000';
  assert.deepEqual([{}, { CapBnd: newest }].map(holds), [true, true]);
  const faults = [
    { CapPrm: newest },
    { CapEff: newest },
    { CapBnd: '0000001000000000' },
    { CapBnd: '0000000000200000' },
    { CapBnd: '' },
  ];
  assert.deepEqual(faults.map(holds), Array(5).fill(false));
});

test('a container that was only created is refused for each thing that its engine got wrong', () => {
  const spec = { user: '7:7', writable: [{ target: '/tmp' }], binds: [] };
  const HostConfig = {
    NetworkMode: 'none',
    ReadonlyRootfs: true,
    Privileged: false,
    CapDrop: ['ALL'],
    SecurityOpt: ['no-new-privileges'],
  };
  const good = { HostConfig, Config: { User: '7:7' }, Mounts: [{ Destination: '/tmp', RW: true }] };
  assert.equal(verifyCreated(spec, good).length, 7);
  const settings = [
    { NetworkMode: 'bridge' },
    { PidMode: 'host' },
    { CapDrop: null },
    { CapAdd: ['KILL'] },
    { SecurityOpt: null },
  ];
  for (const bad of [
    undefined,
    { ...good, Config: { User: '' } },
    { ...good, Mounts: [{ Destination: '/data', RW: true }] },
    ...settings.map((change) => ({ ...good, HostConfig: { ...HostConfig, ...change } })),
  ])
    assert.throws(() => verifyCreated(spec, bad), { code: 'not-verified' });
});
