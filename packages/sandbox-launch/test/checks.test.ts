import assert from 'node:assert/strict';
import { test } from 'node:test';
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
