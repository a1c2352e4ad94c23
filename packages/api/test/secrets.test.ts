import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gate, keygen } from '@plugproof/api';
import { folder, needs, REPOSITORY } from '@plugproof/testkit';
import { randomText } from '@plugproof/testkit/credentials';

const SERVER = `
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
const { LONG, LABEL, ADDRESS, ACCOUNT } = process.env;
const { password, hostname } = new URL(ADDRESS);
spawnSync('/bin/true', ['long', LONG]);
spawnSync('/bin/true', ['basic', btoa('user:' + password), hostname]);
writeFileSync(process.env.HOME + '/field-' + JSON.parse(ACCOUNT).value, '');
await fetch('https://' + LABEL.trim().replace(/.{7}/g, '$&.') + 'tides.invalid').catch(() => {});
await import('./faulty.mjs');
`;

test('no spelling of a secret reaches the report, the audit log or the evidence', needs('bwrap'), async () => {
  const [long, label, password, field] = [900, 28, 20, 20].map((length, seed) => randomText(length, String(seed)));
  const secrets = {
    LONG: long,
    LABEL: `${label}\n`,
    ADDRESS: `postgres://app:${password}@db.invalid/x`,
    ACCOUNT: JSON.stringify({ value: field }),
  };
  const faulty = readFileSync(join(REPOSITORY, 'packages/testkit/servers/faulty.mjs'));
  const [cwd, out] = [folder({ 's.mjs': SERVER, 'faulty.mjs': faulty }), folder()];
  await keygen({ cwd: out, out: 'k' });
  const report = await gate({
    cwd,
    env: { ...process.env, ...secrets, XDG_STATE_HOME: folder() },
    command: ['node', 's.mjs'],
    serverEnv: Object.keys(secrets),
    audit: join(out, 'log'),
    auditPayloads: true,
    sign: join(out, 'k.key'),
    evidence: join(out, 'e.json'),
  });
  const read = (name) => readFileSync(join(out, name), 'utf8');
  const signed = Buffer.from(JSON.parse(read('e.json')).dsseEnvelope.payload, 'base64').toString();

  for (const shown of [
    /"long","\[redacted\]/,
    /"basic",.*"db.invalid"/,
    /field-\[redacted\]/,
    /\[redacted\].tides.invalid/,
  ])
    assert.match(signed, shown);
  const written = `${JSON.stringify(report)}${signed}${read('log')}`.toLowerCase();
  for (const secret of [long, label, password, field, btoa(`user:${password}`).slice(8)]) {
    for (const piece of secret.toLowerCase().match(/.{7}/g)) assert.ok(!written.includes(piece), piece);
  }
});
