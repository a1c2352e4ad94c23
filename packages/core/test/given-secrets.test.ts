import assert from 'node:assert/strict';
import { test } from 'node:test';
import { randomText } from '@plugproof/testkit/credentials';
import fc from 'fast-check';
import { redact, redactDeep, sha256 } from '../src/index.ts';

const seeds = fc.nat().map(String);
const lengths = fc.integer({ min: 16, max: 400 });
const credentials = fc.oneof(
  fc.tuple(lengths, seeds).map(([length, seed]) => randomText(length, seed)),
  seeds.map((seed) => sha256(seed)),
  seeds.map((seed) => Buffer.from(sha256(seed), 'hex').toString('base64')),
  seeds.map((seed) => randomText(24, seed).replace(/(.{4})(?!$)/g, (part, _, at) => part + ' &+"é'[at / 4])),
);

/** How a credential is given to `--env`. */
const WRAPPINGS = {
  alone: (key) => key,
  padded: (key) => ` ${key}\r\n`,
  header: (key) => `Bearer ${key}`,
  login: (key) => `ann:${key}`,
  password: (key) => `postgres://app:${encodeURIComponent(key)}@db.tides.invalid/harbours`,
  query: (key) => `https://db.tides.invalid/harbours?region=brittany&token=${encodeURIComponent(key)}`,
  path: (key) => `https://db.tides.invalid/harbours/${encodeURIComponent(key)}`,
  json: (key) => JSON.stringify({ type: 'service_account', login: { value: key } }, null, 2),
};

const base64 = (text) => Buffer.from(text).toString('base64');
const percent = (text) => [...Buffer.from(text)].map((byte) => `%${byte.toString(16)}`).join('');

/** How a program prints it. */
const SPELLINGS = {
  whole: (key) => key,
  cut: (key, n) => key.slice(0, 20 + n),
  tail: (key, n) => key.slice(-20 - n),
  lower: (key) => key.toLowerCase(),
  upper: (key) => key.toUpperCase(),
  labels: (key, n) => key.toLowerCase().replace(new RegExp(`.{${1 + (n % 63)}}`, 'g'), '$&.'),
  form: (key) => new URLSearchParams({ v: key }).toString(),
  url: (key) => encodeURI(key),
  symbols: (key) => key.replace(/[^a-z\d]/gi, percent),
  json: (key) => JSON.stringify(JSON.stringify(key)),
  hex: (key) => Buffer.from(key).toString('hex').toUpperCase(),
  basic: (key, n) => base64(`${'u'.repeat(n % 4)}:${key}!`),
  wrapped: (key, n) => base64(`${'u'.repeat(n % 3)}${key}`).replace(/.{64}/g, '$&\n'),
  base64url: (key, n) => Buffer.from(`${'u'.repeat(n % 3)}${key}`).toString('base64url'),
};

test('however a secret is given and printed, it is hidden and the text around it is kept', () => {
  const names = (table) => fc.constantFrom(...Object.keys(table));
  // It starts and ends with letters of no secret, since a neighbour that continues the secret by chance is hidden too.
  const around = 'à postgres, db.tides.invalid/harbours in brittany, for a service_account of that type, voilà';
  fc.assert(
    fc.property(credentials, names(WRAPPINGS), names(SPELLINGS), fc.nat(100), (key, wrapping, spelling, n) => {
      const hidden = redact(`${around} (${SPELLINGS[spelling](key, n)}) ${around}`, [WRAPPINGS[wrapping](key)]);
      assert.ok(hidden.startsWith(`${around} (`) && hidden.endsWith(`) ${around}`), hidden);
      // What base64 makes of the bytes beside the secret may stay.
      const left = hidden.slice(around.length, -around.length).replace(/\[redacted\]|%\w\w|\W/g, '');
      assert.ok(left.length <= 10, hidden);
    }),
    { seed: 12, numRuns: 800 },
  );
});

test('a weak password is hidden too, wherever the secret holds it', () => {
  for (const secret of [
    'mongodb://app:sea%20horse@a.invalid:1,b.invalid:2/x',
    'jdbc:sqlserver://db.invalid;user=app;password=sea horse',
    'Server=db.invalid;User Id=app;Password=sea horse;',
    '{"user":"app","password":"sea horse"}',
    '{"url":"redis://:sea%20horse@db.invalid"}',
    'app:sea horse',
    'sea horse\n',
  ]) {
    const text = `app: sea horse, sea+horse, ${base64('app:sea horse')} at db.invalid`;
    assert.match(redact(text, [secret]), /^app: \[redacted\], \[redacted\], \w{0,6}\[redacted\]\S{0,3} at db.invalid$/);
  }
});

test('what a secret shares with ordinary text stays', () => {
  const key = randomText(40);
  for (const [secret, text] of [
    ['postgres://postgres:postgres@localhost/postgres', 'postgres refused on localhost'],
    [`https://u:${key}@ep-a1b2c3d4e5.tides.invalid`, 'https://ep-a1b2c3d4e5.tides.invalid'],
    [`host=ep-a1b2c3d4e5.tides.invalid password=${key}`, 'bad password for ep-a1b2c3d4e5.tides.invalid'],
    [
      `{"private_key":"${key}","token_uri":"https://oauth2.tides.invalid/token"}`,
      'private_key, token_uri: oauth2.tides.invalid',
    ],
    [`sk-ant-api03-${key}`, 'A key starts with sk-ant-api03-'],
    [`production_${key}`, 'in production'],
    ['correct horse battery staple', 'the correct horse has a battery'],
    [`{"key":"${key}","scopes":["writes","harbours"],"auth":true}`, 'it is true that it writes to harbours'],
    ['mysql://root:test@db.invalid/x', 'the latest test'],
    ['test-token', 'the latest token is in TEST_TOKEN'],
    ['ERROR', 'an error'],
    ['Tools', 'tools/list'],
    ['Password123', 'a password'],
    ['https://tides.invalid/modelcontextprotocol/x', 'protocolVersions of the Model Context'],
  ]) {
    assert.equal(redact(text, [secret]), text);
  }
});

test('a list of secrets that has grown is read again', () => {
  const secrets = ['first-secret'];
  assert.deepEqual(redactDeep(['first-secret', 'other-secret'], secrets), ['[redacted]', 'other-secret']);
  secrets.push('other-secret');
  assert.equal(redact('other-secret', secrets), '[redacted]');
});

test('letters whose case changes their length shift nothing', () => {
  const key = randomText(20);
  assert.equal(redact(`İİ😀𐐀 ${key.toUpperCase()} İ`, [key]), 'İİ😀𐐀 [redacted] İ');
});
