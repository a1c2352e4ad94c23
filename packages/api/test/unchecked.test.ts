import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { check, gate, keygen } from '@plugproof/api';
import { folder } from '@plugproof/testkit';
import { needsLinux, npmServer, serverFiles } from '@plugproof/testkit/packages';
import { startRegistry } from '@plugproof/testkit/registry';

test('an advisory look-up that fails is incomplete, not a pass', async () => {
  const { env } = await startRegistry({ advisories: 403 });
  const report = await check({ cwd: npmServer(), online: true, env });
  assert.equal(report.verdict, 'incomplete');
  assert.match(report.notChecked.find(({ required }) => required).what, /advisories/);
});

test('evidence of a server that never started names no sandbox and is not ready', needsLinux, async () => {
  const keys = folder();
  await keygen({ cwd: keys, out: 'k' });
  const [sign, evidence] = [join(keys, 'k.key'), join(keys, 'e.json')];
  await gate({ cwd: folder(serverFiles()), command: ['node', 'server.mjs'], sandbox: 'seatbelt', sign, evidence });
  const statement = Buffer.from(JSON.parse(readFileSync(evidence, 'utf8')).dsseEnvelope.payload, 'base64').toString();
  assert.match(statement, /"outcome":\s*"not-started"/);
  assert.doesNotMatch(statement, /"verdict":\s*"pass"|"verified":\s*true|"network":\s*"none"/);
});
