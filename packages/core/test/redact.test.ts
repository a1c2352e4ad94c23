import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { test } from 'node:test';
import { githubToken, randomText } from '@plugproof/testkit/credentials';
import fc from 'fast-check';
import { findSecrets, redact, redactDeep } from '../src/index.ts';

const value = randomText(32);

test('hides a credential by its shape, its name or its place in a URL', () => {
  for (const [text, expected] of [
    [`bad token ${githubToken()}.`, 'bad token [redacted].'],
    [`\x1b[31m${githubToken()}`, '\x1b[31m[redacted]'],
    [`"line\\n${githubToken()}"`, '"line\\n[redacted]"'],
    [`sk-ant-api03-${randomText(80)}`, '[redacted]'],
    [`API_KEY=${value} node`, 'API_KEY=[redacted] node'],
    [`{"clientSecret": "${value}"}`, '{"clientSecret": "[redacted]"}'],
    [`["--api-key", "${value}"]`, '["--api-key", "[redacted]"]'],
    [`Authorization: Bearer ${value}`, 'Authorization: Bearer [redacted]'],
    ['postgres://app:hunter2@db.test/x', 'postgres://app:[redacted]@db.test/x'],
    [`https://a.test/?key=${value}&q=1`, 'https://a.test/?key=[redacted]&q=1'],
  ]) {
    assert.equal(redact(text), expected);
  }
});

test('hides a private key whole, and leaves a public one', () => {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).trim();
  assert.equal(redact(`key: ${pem} end`), 'key: [redacted] end');
  assert.equal(redact(JSON.stringify(pem)), '"[redacted]"');
  assert.equal(findSecrets(pem)[0].doubt, undefined);
  const open = publicKey.export({ type: 'spki', format: 'pem' });
  assert.equal(redact(open), open);
});

test('leaves ordinary text alone', () => {
  for (const text of [
    'sk-learn-is-a-library-with-a-long-name',
    'Missing BRAVE_API_KEY: set it first',
    'const token = readToken(options2);',
    '"Authorization": "Bearer ${GITHUB_TOKEN}"',
    'API_KEY=<env:API_KEY>',
    `{"nextPageToken": "${value}"}`,
    `sha256:${'9f86d081884c7d65'.repeat(4)}`,
    'max_tokens=100000000',
    'postgres://app:${PASSWORD}@db.test/x',
  ]) {
    assert.equal(redact(text), text);
  }
});

test('hides a given secret however it is encoded, and overlapping ones whole', () => {
  const secret = 'p@ss "word"/1';
  for (const spelt of [
    secret,
    encodeURIComponent(secret),
    JSON.stringify(secret).slice(1, -1),
    btoa(secret).replace(/=+$/, ''),
  ]) {
    assert.equal(redact(`<${spelt}>`, [secret]), '<[redacted]>');
  }
  assert.equal(redact('abcdefgh', ['abcde', 'defgh']), '[redacted]');
  assert.equal(redact('an x in text', ['x']), 'an x in text');
});

test('redactDeep reads field names and flags', () => {
  assert.deepEqual(
    redactDeep({ env: { API_KEY: value, MODE: value }, args: ['--token', value, '--id', value], n: 1 }),
    {
      env: { API_KEY: '[redacted]', MODE: value },
      args: ['--token', '[redacted]', '--id', value],
      n: 1,
    },
  );
});

test('no text around a secret lets it through', () => {
  const around = fc.string({ unit: 'binary' });
  fc.assert(
    fc.property(around, around, fc.nat(), (before, after, seed) => {
      const [token, given] = [githubToken(String(seed)), randomText(12, String(seed + 1))];
      const hidden = redact(`${before} ${token}${after}${given}${before}`, [given]);
      assert.ok(!hidden.includes(token.slice(4)) && !hidden.includes(given));
    }),
    { seed: 1, numRuns: 300 },
  );
});
