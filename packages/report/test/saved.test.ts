import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { check } from '@plugproof/api';
import { looksSaved, parseReport } from '@plugproof/report/internal';
import { REPOSITORY } from '@plugproof/testkit';
import { Ajv } from 'ajv';
import { busy, finding, report, server, target } from './reports.ts';

const read = (path) => readFileSync(join(REPOSITORY, path));

test('real reports and the stored one fit the published schema, and read back whole', async () => {
  const validate = new Ajv().compile(JSON.parse(read('schemas/plugproof.report.schema.json')));
  const checked = await check({ cwd: REPOSITORY, targets: ['examples/notes'] });
  for (const text of [JSON.stringify(checked), JSON.stringify(busy()), read('test/stored/v1/report.json')]) {
    assert.ok(validate(JSON.parse(text)), JSON.stringify(validate.errors));
    assert.deepEqual(parseReport(text, 'r.json'), JSON.parse(text));
  }
  assert.equal(validate(report({ verdict: 'fine' })), false);
});

test('keys that a later plugproof adds are kept', () => {
  const later = report({ added: 1, targets: [target({ hooks: [], servers: [server({ later: {} })] })] });
  assert.deepEqual(parseReport(JSON.stringify(later), 'r.json'), later);
});

test('a fault is named by its place', () => {
  for (const [more, fault] of [
    [{ rules: undefined }, '/rules is missing'],
    [{ waived: {} }, '/waived must be a list'],
    [{ findings: [finding({ line: 0 })] }, '/findings/0/line must be a whole number from 1'],
    [{ findings: [finding({ line: 1.5 })] }, '/findings/0/line must be a whole number from 1'],
    [{ failOn: 'note' }, '/failOn must be one of error, warning'],
    [
      { targets: [target({ servers: [server({ refused: 1 })] })] },
      '/targets/0/servers/0/refused must be true or false',
    ],
  ]) {
    const message = `r.json: not a whole report: ${fault}`;
    assert.throws(() => parseReport(JSON.stringify(report(more)), 'r.json'), { code: 'malformed', message });
  }
});

test('a report that was cut short is still told from a manifest', () => {
  assert.equal(looksSaved(read('test/stored/v1/report.json').subarray(0, 100)), true);
  assert.equal(looksSaved(read('test/stored/v1/evidence.sigstore.json')), true);
  assert.equal(looksSaved(read('test/stored/v1/notes/package.json')), false);
});
