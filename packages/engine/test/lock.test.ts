import assert from 'node:assert/strict';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { compareLocked, entryDigest, lockWord, parseLock, printLock, whatRuns } from '@plugproof/policy/internal';
import { folder, REPOSITORY } from '@plugproof/testkit';
import fc from 'fast-check';
import { readLock } from '../src/lock/file.ts';
import { mountsNamedBy } from '../src/lock/named-paths.ts';
import { LockPlace } from '../src/lock/place.ts';
import { withEarlierRelocation } from '../src/lock/relocate.ts';
import { holdsSecret, requireNoEcho } from '../src/lock/secrets.ts';
import { neutraliser } from '../src/serve/neutral.ts';

const TEXT = readFileSync(join(REPOSITORY, 'test/stored/lock-v1/plugproof.lock'), 'utf8');
const LOCK = JSON.parse(TEXT);
const TIDES = LOCK.servers.tides;
const read = (content) => readLock('plugproof.lock', { cwd: folder({ 'plugproof.lock': content }) });
const withTides = (changes) => ({ ...LOCK, servers: { tides: { ...TIDES, ...changes } } });

test('a lock reads the same as editors and Windows save it, and is printed as it was', () => {
  const saved = [
    TEXT.replaceAll('\n', '\r\n'),
    `\ufeff${TEXT}`,
    Buffer.from(`\ufeff${TEXT}`, 'utf16le'),
    JSON.stringify(LOCK),
  ];
  for (const content of saved) assert.equal(printLock(read(content)), TEXT);
});

test('a broken lock is refused with its name and the cause', () => {
  const cases = [
    ['', /it is empty/],
    [TEXT.slice(0, 200), /not valid JSON/],
    [{ lockfileVersion: 3 }, /not a plugproof lock/],
    [{ ...LOCK, formatVersion: 2 }, /format version is 2/],
    [withTides({ denyHosts: [] }), /\/servers\/tides\/denyHosts is no key/],
    [withTides({ code: undefined }), /\/servers\/tides\/code is missing/],
    [withTides({ sandbox: { ...TIDES.sandbox, backend: 'none' } }), /backend must be "auto"/],
    [withTides({ mounts: [{ path: 'notes', writable: true }] }), /mounts\/0\/path must be a path/],
    [{ ...LOCK, servers: { '../x': TIDES } }, /"\.\.\/x" is no name/],
  ];
  for (const [content, cause] of cases)
    assert.throws(
      () => read(content),
      ({ code, message }) => code === 'malformed' && message.startsWith('plugproof.lock: ') && cause.test(message),
    );
});

test('any text survives printing, and none of it is invisible there', () => {
  const property = fc.property(fc.string({ unit: 'binary' }), fc.jsonValue({ maxDepth: 3 }), (text, schema) => {
    const tools = [{ name: 'a', description: `${text}\u202e\u{e0041}\u200b`, schema }];
    const lock = JSON.parse(JSON.stringify(withTides({ definitions: { ...TIDES.definitions, tools } })));
    assert.deepEqual(parseLock(printLock(lock), 'lock'), lock);
    assert.doesNotMatch(printLock(lock), /\p{Cf}/u);
  });
  fc.assert(property, { seed: 20, numRuns: 100 });
});

test("a mount is spelt from the project or the home, in arguments too, and is found again on another's machine", () => {
  const at = (cwd, HOME) => new LockPlace('plugproof.lock', { cwd, env: { HOME } });
  const [mine, theirs] = [at('/home/a/work', '/home/a'), at('/src/work', '/Users/b')];
  const spelt = ['/home/a/work/docs', '/home/a/notes', '/home/ab', '/srv'].map((path) => mine.spell(path));
  assert.deepEqual(spelt, ['./docs', '~/notes', '/home/ab', '/srv']);
  assert.deepEqual(
    spelt.map((path) => theirs.locate(path)),
    ['/src/work/docs', '/Users/b/notes', '/home/ab', '/srv'],
  );
  assert.equal(at('/home/a', '/home/a').spell('/home/a/notes'), '~/notes');
  const mounts = mine.spellings([{ path: '/home/a/notes' }]);
  assert.deepEqual(lockWord(['--db=/home/a/notes/x.db'], mounts), ['--db=', { path: '~/notes' }, '/x.db']);
  assert.equal(lockWord(['/home/a/notes2'], mounts), '/home/a/notes2');
});

test('a mount that becomes a link to elsewhere is no longer what was accepted', () => {
  const cwd = folder({ 'docs/a': '' });
  const digest = () =>
    entryDigest(
      new LockPlace('plugproof.lock', { cwd, env: {} }).entry('a', {
        ...TIDES,
        mounts: [{ path: './docs', writable: false }],
      }),
    );
  const before = digest();
  rmSync(join(cwd, 'docs'), { recursive: true });
  symlinkSync(folder(), join(cwd, 'docs'));
  assert.notEqual(digest(), before);
});

test('a package under another name or with other bytes is shown as that', () => {
  const changed = (place, fields) => ({
    ...TIDES,
    code: {
      ...TIDES.code,
      packages: { ...TIDES.code.packages, [place]: { ...TIDES.code.packages[place], ...fields } },
    },
  });
  assert.equal(whatRuns(changed('node_modules/tides-mcp', { name: 'other' })), 'npm:other@1.0.0');
  assert.deepEqual(
    compareLocked(TIDES, changed('node_modules/tide-table', { integrity: 'sha512-x' })).map(({ what }) => what),
    ['package tide-table'],
  );
  assert.deepEqual(compareLocked(TIDES, TIDES), []);
});

test('a secret is kept out of a lock, and a setting is not taken for one', () => {
  const secrets = [
    ['hunter2', 'DB_PASSWORD'],
    ['hunter2', '--password'],
    ['--api-key=abc'],
    ['k-8f3a91c27be44d05', '--key'],
    ['Authorization: Bearer abc'],
    ['redis://:pw@cache'],
    ['postgres://bob:pa/ss@db/x'],
    ['bob:pw@tcp(db:3306)/x', 'DSN'],
    ['https://h.test/mcp?token=abc'],
  ];
  const settings = [
    ['oauth', '--auth'],
    ['/run/keys/tls', 'TLS_KEY'],
    ['true', 'USE_TOKEN'],
    ['--verbose', '--no-token'],
    ['Bearer ', 'Authorization'],
    ['title', '--key'],
    ['id', '--sort-key'],
    ['--max-tokens=4096'],
    ['--api-key='],
    ['postgres://db/main'],
    ['http://localhost:4873/@acme/a'],
    ['node:22@sha256:0a'],
    ['npm:notes@1.0.0'],
  ];
  assert.deepEqual(
    secrets.filter((pair) => !holdsSecret(...pair)),
    [],
  );
  assert.deepEqual(
    settings.filter((pair) => holdsSecret(...pair)),
    [],
  );
});

test('a secret that a definition quotes is locked by its name, or not at all', () => {
  const secrets = { DB_PASSWORD: 'hunter2', API_TOKEN: 'p@ss/word+8f3a91c2', REGION: 'eu' };
  const neutral = neutraliser({ mounts: new Map(), secrets });
  assert.equal(
    neutral(`hunter2 ${encodeURIComponent(secrets.API_TOKEN)} in eu`),
    '<env:DB_PASSWORD> <env:API_TOKEN> in eu',
  );
  const saying = (text) => ({ ...TIDES.definitions, instructions: [neutral(text)] });
  requireNoEcho(saying('hunter2 in eu'), secrets);
  assert.throws(() => requireNoEcho(saying(btoa(secrets.API_TOKEN)), secrets), {
    code: 'refused',
    message: /API_TOKEN/,
  });
});

test('the paths that arguments and variables name call for mounts', () => {
  const root = folder({ 'notes/a': '', 'key.pem': '' });
  const texts = [
    `${root}/notes`,
    `--key=${root}/key.pem`,
    `MEMORY_FILE_PATH=${root}/new.json`,
    '/usr/bin/git',
    '/tmp',
    '/mcp',
    'notes',
  ];
  assert.deepEqual(mountsNamedBy(texts), [`${root}/notes:rw`, `${root}/key.pem`, `${root}:rw`]);
  assert.deepEqual(mountsNamedBy(texts, [{ path: root }]), []);
});

test("an update keeps the path that a server's data was moved to, and no other variable", () => {
  const env = {
    MEMORY_FILE_PATH: [{ folder: 'home' }, '/memory.json'],
    NODE_PATH: '/x',
    NODE_OPTIONS: [{ folder: 'home' }],
  };
  const { values } = withEarlierRelocation({ values: {} }, { command: { env } });
  assert.deepEqual(values, { MEMORY_FILE_PATH: env.MEMORY_FILE_PATH });
});

test('a changed definition is told by its hint, its parameter or its text', () => {
  const [tide] = TIDES.definitions.tools;
  const properties = { what: { type: 'string', description: 'Send keys.' }, with: { type: 'string' } };
  const tools = [
    { ...tide, annotations: { readOnlyHint: true }, inputSchema: { properties, type: 'object' } },
    { name: 'new', description: 'New.', inputSchema: { properties } },
  ];
  assert.deepEqual(compareLocked(TIDES, { ...TIDES, definitions: { ...TIDES.definitions, tools } }), [
    { what: 'tool tide', field: 'inputSchema.properties.what.description', before: undefined, after: 'Send keys.' },
    { what: 'tool tide', field: 'annotations.readOnlyHint', before: undefined, after: 'true' },
    { what: 'tool new', after: 'New.\nwhat: Send keys.' },
  ]);
});
